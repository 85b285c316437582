package dev.drover.model.session;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.SessionId;
import dev.drover.model.event.Access;
import dev.drover.model.event.BackgroundJob;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Usage;
import dev.drover.model.session.Session.Phase;
import dev.drover.model.session.Session.Span;
import dev.drover.model.session.Session.Turn;
import dev.drover.model.usage.Spend;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session being changed by one event that has passed the {@link Rules}. The classes named {@code
 * …Transitions} say how.
 */
final class Draft {
  private static final int MAX_NEWS = 20;

  private final SessionId id;
  private final String by;
  Settings settings;
  Span span;
  Phase phase = Phase.OPEN;
  @Nullable String stopReason;
  int epoch;
  @Nullable Lease lease;
  @Nullable String lastWorker;
  List<Prompt> queue = List.of();
  @Nullable Turn turn;
  List<InteractionRequested> interactions = List.of();
  Usage spent = Usage.NONE;
  @Nullable String conversation;
  Continuity continuity = Continuity.NONE;
  int revision;
  @Nullable Hold hold;
  List<Spend> ledger = List.of();
  Session.@Nullable Result result;
  Map<String, Access> sharedWith = Map.of();
  @Nullable Retry retry;
  Session.@Nullable Result parkAfter;
  Roster roster = Roster.NONE;
  Gauges gauges = Gauges.NONE;
  List<BackgroundJob> jobs = List.of();
  List<String> grants = List.of();
  List<InteractionResolved> secretAnswers = List.of();
  @Nullable Failure failure;
  @Nullable Verification verification;
  int denied;
  List<OpenChannel> channels = List.of();
  List<News> news = List.of();
  int importedTurns;
  Rewinds rewinds = Rewinds.NONE;
  private @Nullable Stopwatch worked;
  private @Nullable Instant waitingSince;
  Requests requests = Requests.NONE;

  private Draft(SessionId id, String by, Settings settings, Span span) {
    this.id = id;
    this.by = by;
    this.settings = settings;
    this.span = span;
  }

  Draft(Session from) {
    this(from.id(), from.by(), from.settings(), from.span());
    phase = from.phase();
    stopReason = from.stopReason();
    epoch = from.epoch();
    lease = from.lease();
    lastWorker = from.lastWorker();
    queue = from.queue();
    turn = from.turn();
    interactions = from.interactions();
    spent = from.spent();
    conversation = from.conversation();
    continuity = from.continuity();
    waitingSince = from.waitingSince();
    requests = from.requests();
    revision = from.revision();
    hold = from.hold();
    ledger = from.ledger();
    worked = from.worked();
    result = from.result();
    sharedWith = from.sharedWith();
    retry = from.retry();
    parkAfter = from.parkAfter();
    roster = requireNonNullElse(from.roster(), Roster.NONE);
    gauges = requireNonNullElse(from.gauges(), Gauges.NONE);
    jobs = from.jobs();
    grants = from.grants();
    secretAnswers = from.secretAnswers();
    failure = from.failure();
    verification = from.verification();
    denied = from.denied();
    channels = from.channels();
    news = from.news();
    importedTurns = from.importedTurns();
    rewinds = requireNonNullElse(from.rewinds(), Rewinds.NONE);
  }

  static Draft first(Entry entry, SessionCreated created) {
    Event event = entry.event();
    Span span = new Span(entry.seq(), event.time(), entry.seq(), event.time());
    Draft draft = new Draft(event.session(), created.by(), created.settings(), span);
    if (created.prompt() != null) {
      draft.queue = List.of(Prompt.of(created.prompt(), event.full()));
    }
    Lineage lineage = created.settings().forkedFrom();
    if (lineage != null) {
      draft.conversation = lineage.conversation();
      draft.continuity =
          Continuity.NONE
              .savedAs(lineage.checkpoint())
              .withBriefing(lineage.conversation() == null);
    }
    return draft.apply(entry);
  }

  Session build() {
    return new Session(
        id,
        by,
        settings,
        span,
        phase,
        stopReason,
        epoch,
        lease,
        lastWorker,
        queue,
        turn,
        interactions,
        spent,
        conversation,
        continuity,
        waitingSince,
        requests,
        revision,
        hold,
        ledger,
        worked,
        result,
        sharedWith,
        retry,
        parkAfter,
        roster.equals(Roster.NONE) ? null : roster,
        gauges.equals(Gauges.NONE) ? null : gauges,
        jobs,
        grants,
        secretAnswers,
        failure,
        verification,
        denied,
        channels,
        news,
        importedTurns,
        rewinds.equals(Rewinds.NONE) ? null : rewinds);
  }

  Draft apply(Entry entry) {
    Event event = entry.event();
    span = new Span(span.firstSeq(), span.createdAt(), entry.seq(), event.time());
    if (event.request() != null) {
      requests = requests.plus(new Requests.Seen(event.request(), entry.seq(), event.time()));
    }
    if (lease != null && event.epoch() == epoch) {
      lease = lease.acknowledge(event.ack());
    }
    new LifecycleTransitions(this).apply(event);
    new TurnTransitions(this).apply(event);
    new AgentTransitions(this).apply(event);
    new RecoveryTransitions(this).apply(event);
    new VerificationTransitions(this).apply(event);
    new ChannelTransitions(this).apply(event);
    new ImportTransitions(this).apply(event);
    new RewindTransitions(this).apply(event);
    if (turn != null || worked != null) {
      worked =
          requireNonNullElse(worked, Stopwatch.ZERO)
              .set(turn != null && interactions.isEmpty(), event.time());
    }
    waitingSince =
        lease == null && build().needsWorker()
            ? requireNonNullElse(waitingSince, event.time())
            : null;
    return this;
  }

  void order(Order.Task task) {
    if (lease != null) {
      lease = lease.issue(task);
    }
  }

  /** Keeps a sentence on what a person has done, for the agent's next prompt. */
  void tell(String sentence) {
    if (settings.turns()) {
      List<News> all =
          Stream.concat(
                  news.stream().filter(earlier -> !earlier.text().equals(sentence)),
                  Stream.of(new News(sentence, false)))
              .toList();
      news = List.copyOf(all.subList(Math.max(0, all.size() - MAX_NEWS), all.size()));
    }
  }

  /** A turn has become due, and waits until the owner has shown that it is still there. */
  void askToConfirm() {
    if (settings.turns() && turn == null && lease != null && lease.confirmed()) {
      order(new Order.Confirm());
    }
  }
}
