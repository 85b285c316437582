package dev.drover.gateway.ledger;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.store.Change;
import dev.drover.model.SessionId;
import dev.drover.model.api.Team;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Spend;
import dev.drover.platform.Resources;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.settings.Memberships;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Counts what sessions spend into the {@link Ledger}. Every gateway counts every session, so a
 * budget holds across gateways at the speed of the log. A session's controller stores the count
 * each second. The topic is opened only once a team exists.
 */
public final class LedgerKeeper implements SessionLog.Listener, AutoCloseable {
  /** How much older than the newest stored charge an unstored one is taken to be, at most. */
  private static final Duration LONGEST_LAG = Duration.ofDays(1);

  private final Context context;
  private final CompactedLog.Opener opener;
  private final Ledger ledger;
  private final SessionLog log;
  private final SettingsLog settings;
  private final Predicate<SessionId> isOwned;
  private final InstantSource clock;
  private final Faults faults;
  private final BudgetWarnings warnings;
  private final Resources resources = new Resources();
  private @Nullable Future<LedgerTopic> opened;
  private @Nullable Future<LedgerTopic> loaded;
  private boolean writing;

  public LedgerKeeper(
      Context context,
      CompactedLog.Opener opener,
      Ledger ledger,
      SessionLog log,
      SettingsLog settings,
      Predicate<SessionId> isOwned,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.opener = opener;
    this.ledger = ledger;
    this.log = log;
    this.settings = settings;
    this.isOwned = isOwned;
    this.clock = clock;
    this.faults = faults;
    warnings = new BudgetWarnings(log, ledger, this::write, clock, faults);
  }

  /** The teams' budgets, as far as this gateway has read. */
  public TeamBudgets budgets() {
    return new TeamBudgets(settings.current().teams(), ledger, clock.instant());
  }

  /**
   * Completes once {@link #budgets} has every team and all spending that any gateway has
   * acknowledged.
   */
  public Future<Void> catchUp() {
    return catchUpOnTeams().compose(any -> any ? log.catchUp() : Future.succeededFuture());
  }

  /**
   * The same but for the log, which the caller reads next. Completes with whether there is a team.
   */
  public Future<Boolean> catchUpOnTeams() {
    return Future.fromCompletionStage(settings.catchUp(), context)
        .compose(
            stored ->
                stored.teams().all().isEmpty() ? Future.succeededFuture(false) : load().map(true));
  }

  /** Fails if the ledger's topic cannot be made or read. */
  public Future<Void> open() {
    return load().mapEmpty();
  }

  @Override
  public void onChange(Change change) {
    Session session = change.after();
    if (!change.altersState()) {
      return;
    }
    String team = payerOf(session);
    if (team == null && loaded == null) {
      return;
    }
    Session before = change.before();
    List<Spend> baseline =
        before != null && before.span().firstSeq() == session.span().firstSeq()
            ? before.spending()
            : List.of();
    if (team != null && before != null && finishesUnpriced(change, before.workingAgent())) {
      ledger.marks().add(Marks.unpriced(before.workingAgent()), clock.instant());
    }
    if (!baseline.equals(session.spending())) {
      ledger.count(Reading.of(session, team, clock.instant(), baseline));
      if (ledger.isLoaded() && isOwned.test(session.id())) {
        warnings.give(session.id(), budgets().usesOf(SessionOwner.of(session)));
      }
    }
  }

  public void tick() {
    write();
    if (ledger.isLoaded()) {
      warnings.giveOverdue(
          log.active().values().stream().filter(session -> isOwned.test(session.id())), budgets());
    }
  }

  /** Whether this gateway has counted something that it has yet to store. */
  public boolean hasUnstored() {
    return !ledger.marks().unstored().isEmpty()
        || ledger.unstored().anyMatch(entry -> isOwned.test(entry.session()));
  }

  @Override
  public void close() {
    resources.close();
  }

  private void write() {
    if (writing
        || log.halted().isComplete()
        || (loaded == null && settings.current().teams().all().isEmpty() && !hasUnstored())) {
      return;
    }
    writing = true;
    load()
        .compose(topic -> topic.write(isOwned, clock.instant()))
        .onFailure(failure -> faults.retrying(LedgerKeeper.class, null, failure))
        .onComplete(done -> writing = false);
  }

  /** A gateway may meet a team's first session before it has read the team. */
  private @Nullable String payerOf(Session session) {
    Memberships teams = settings.current().teams();
    SessionOwner owner = SessionOwner.of(session);
    return teams
        .budgetedTeamOf(owner)
        .or(() -> teams.payerOf(owner))
        .map(Team::id)
        .orElse(session.settings().team());
  }

  /** Only a turn that succeeded shows that its agent gives no cost. */
  private boolean finishesUnpriced(Change change, String agent) {
    return change.events().stream()
        .filter(event -> event.type().equals("turn.completed"))
        .map(event -> EventCodec.readPublished(event.tree()).data())
        .anyMatch(
            data ->
                data instanceof TurnCompleted end
                    && end.status() == TurnStatus.SUCCEEDED
                    && end.usage() != null
                    && ledger.leavesUnpriced(agent, end.usage()));
  }

  private Future<LedgerTopic> load() {
    if (opened == null || opened.failed()) {
      opened =
          context.executeBlocking(
              () -> resources.add(new LedgerTopic(context, opener, ledger)), false);
    }
    if (loaded == null || loaded.failed()) {
      loaded = opened.compose(topic -> countWhatWasMissed().map(topic));
    }
    return loaded;
  }

  /** Sessions may have spent after the last entry was stored, as when every gateway was down. */
  private Future<Void> countWhatWasMissed() {
    Instant now = clock.instant();
    Instant horizon = now.minus(LedgerTopic.KEPT);
    Instant since =
        ledger
            .stored()
            .flatMap(entry -> entry.charges().stream())
            .map(Charge::quarter)
            .filter(quarter -> !quarter.isAfter(now))
            .max(Comparator.naturalOrder())
            .map(newest -> newest.minus(LONGEST_LAG))
            .orElse(horizon);
    return log.report(Requester.patient("the ledger"), store -> store.spendersSince(since))
        .map(
            sessions -> {
              sessions.forEach(
                  session ->
                      faults.isolate(
                          LedgerKeeper.class,
                          session.id(),
                          () -> recount(session, LedgerEntry.dayOf(horizon), now)));
              ledger.finishLoading();
              return null;
            });
  }

  /** Of a session that was made in no team, nothing says since when one has paid for it. */
  private void recount(Session session, String firstDay, Instant now) {
    List<Spend> baseline =
        session.spending().stream()
            .filter(line -> session.settings().team() == null || line.day().compareTo(firstDay) < 0)
            .toList();
    ledger.count(
        Reading.of(
            session,
            payerOf(session),
            Collections.min(List.of(session.span().updatedAt(), now)),
            baseline));
  }
}
