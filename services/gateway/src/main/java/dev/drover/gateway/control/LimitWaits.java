package dev.drover.gateway.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.CacheBuilder;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredClaim;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Ends the waits for providers' limits, as {@link SharedLimit} says. The time is in each session's
 * log, so a restart loses none.
 *
 * <p>Sessions with one credential have different controllers. So the right to probe is claimed in
 * the settings topic, where the first claim wins. It has to hold only until every gateway has read
 * that the probe has begun.
 */
public final class LimitWaits implements SessionLog.Listener {
  static final Duration CLAIM_LASTS = Duration.ofSeconds(15);

  private static final String LINK = "limit-";
  private static final int MAX_CREDENTIALS = 10_000;

  private final Context context;
  private final SessionLog log;
  private final SettingsLog settings;
  private final Predicate<SessionId> isOwned;
  private final InstantSource clock;
  private final Faults faults;

  /** By credential. A gateway that has just started lacks it, which costs one more probe. */
  private final Map<String, Instant> clearedAt =
      CacheBuilder.newBuilder().maximumSize(MAX_CREDENTIALS).<String, Instant>build().asMap();

  private final Set<String> claiming = new HashSet<>();
  private final Set<SessionId> inFlight = new HashSet<>();

  public LimitWaits(
      Context context,
      SessionLog log,
      SettingsLog settings,
      Predicate<SessionId> isOwned,
      InstantSource clock,
      Faults faults) {
    this.context = context;
    this.log = log;
    this.settings = settings;
    this.isOwned = isOwned;
    this.clock = clock;
    this.faults = faults;
  }

  @Override
  public void onChange(Change change) {
    Retry retry = change.after().retry();
    if (retry != null && retry.answered() && retry.credential() != null) {
      clearedAt.merge(
          retry.credential(), retry.resumeAt(), BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
  }

  public void tick() {
    if (!log.halted().isComplete()) {
      byCredential().forEach(this::advance);
    }
  }

  /** Whether a wait ends before that time. */
  public boolean hasWorkBefore(Instant time) {
    return log.active().values().stream()
        .flatMap(session -> session.limitWait().stream())
        .anyMatch(wait -> wait.resumeAt().isBefore(time));
  }

  private Map<String, List<Session>> byCredential() {
    return log.active().values().stream()
        .filter(session -> session.retry() != null && session.retry().stage() != Retry.Stage.OVER)
        .collect(
            Collectors.groupingBy(
                session ->
                    requireNonNullElse(
                        requireNonNull(session.retry()).credential(), session.id().value())));
  }

  private void advance(String credential, List<Session> sessions) {
    Instant now = clock.instant();
    SharedLimit limit = SharedLimit.of(sessions, clearedAt.get(credential), now);
    List<Session> candidates = new ArrayList<>();
    for (Session session : sessions) {
      if (session.limitWait().isPresent() && isOwned.test(session.id())) {
        faults.isolate(
            LimitWaits.class,
            session.id(),
            () -> {
              SharedLimit.Step step = limit.stepOf(session);
              if (step instanceof SharedLimit.Reschedule change) {
                append(session, change);
              } else if (step instanceof SharedLimit.Claim) {
                candidates.add(session);
              }
            });
      }
    }
    if (!candidates.isEmpty()) {
      faults.isolate(
          LimitWaits.class, candidates.get(0).id(), () -> probe(credential, sessions, candidates));
    }
  }

  private void probe(String credential, List<Session> sessions, List<Session> candidates) {
    Optional<StoredClaim> holder =
        settings
            .current()
            .all(StoredClaim.class)
            .filter(claim -> claim.link().equals(LINK + credential) && stands(claim, sessions))
            .findFirst();
    if (holder.isEmpty()) {
      claim(
          credential,
          Collections.min(candidates, Comparator.comparing(session -> session.span().createdAt())));
      return;
    }
    candidates.stream()
        .filter(session -> holder.get().attempt().startsWith(attemptOf(session)))
        .forEach(
            winner ->
                append(winner, new SharedLimit.Reschedule(PromptRescheduled.Reason.PROBE, null)));
  }

  /** A claim ends with its time, or once its session waits with a later follow-up. */
  private boolean stands(StoredClaim claim, List<Session> sessions) {
    return claim.expiresAt().isAfter(clock.instant())
        && sessions.stream()
            .noneMatch(
                session ->
                    claim.attempt().startsWith(session.id() + ".")
                        && !claim.attempt().startsWith(attemptOf(session)));
  }

  private void claim(String credential, Session session) {
    if (!claiming.add(credential)) {
      return;
    }
    Instant now = clock.instant();
    StoredClaim claim =
        new StoredClaim(
            Setting.FORMAT,
            LINK + credential,
            attemptOf(session) + Ids.random(),
            now.plus(CLAIM_LASTS));
    List<String> expired =
        settings
            .current()
            .all(StoredClaim.class)
            .filter(
                old ->
                    old.link().startsWith(LINK) && old.expiresAt().plus(CLAIM_LASTS).isBefore(now))
            .map(StoredClaim::key)
            .toList();
    Future.fromCompletionStage(settings.write(List.of(claim), expired), context)
        .onComplete(done -> claiming.remove(credential))
        .onFailure(failure -> faults.retrying(LimitWaits.class, session.id(), failure));
  }

  private void append(Session session, SharedLimit.Reschedule change) {
    if (inFlight.add(session.id())) {
      Payload data = new PromptRescheduled(change.reason(), change.resumeAt(), Decider.BY);
      log.append(
              Event.of(session.id(), clock.instant(), data)
                  .inTurn(requireNonNull(session.retry()).followUp()))
          .onComplete(done -> inFlight.remove(session.id()))
          .onFailure(failure -> faults.retrying(LimitWaits.class, session.id(), failure));
    }
  }

  private static String attemptOf(Session session) {
    return session.id() + "." + requireNonNull(session.retry()).followUp() + ".";
  }
}
