package dev.drover.gateway.control;

import static java.util.Objects.requireNonNull;

import dev.drover.model.event.Payload.PromptRescheduled.Reason;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that have met a limit with one credential, and when each may go on. They wait until
 * the latest of their times. Then one probes, and the rest follow once its model has answered.
 * Pure.
 *
 * @param latest the latest time until which one of them waits
 * @param clearedAt when the latest probe began that got an answer
 * @param isProbed one of them is probing, or is about to
 */
record SharedLimit(Instant now, Instant latest, @Nullable Instant clearedAt, boolean isProbed) {
  /**
   * An agent that reports nothing until its turn ends counts as answered once it has run this long.
   */
  static final Duration PROBE_PATIENCE = Duration.ofMinutes(5);

  /** What a waiting session does now. */
  sealed interface Step {}

  /** Nothing yet. */
  record Stay() implements Step {}

  /** It is written to the session's log. */
  record Reschedule(Reason reason, @Nullable Instant resumeAt) implements Step {}

  /** It may probe, if it is the one that wins the claim. */
  record Claim() implements Step {}

  /**
   * How things stand now.
   *
   * @param sessions those whose recovery is not over
   * @param answeredAt when the latest probe began that is known to have got an answer
   */
  static SharedLimit of(List<Session> sessions, @Nullable Instant answeredAt, Instant now) {
    Instant latest =
        sessions.stream()
            .flatMap(session -> session.limitWait().stream())
            .map(Retry::resumeAt)
            .max(Comparator.naturalOrder())
            .orElse(now);
    Stream<Instant> overdue =
        sessions.stream()
            .filter(session -> session.turn() != null)
            .map(session -> requireNonNull(session.retry()))
            .filter(probe -> probe.stage() == Retry.Stage.PROBING && isOverdue(probe, now))
            .map(Retry::resumeAt);
    return new SharedLimit(
        now,
        latest,
        Stream.concat(Stream.ofNullable(answeredAt), overdue)
            .max(Comparator.naturalOrder())
            .orElse(null),
        sessions.stream().anyMatch(session -> isProbing(session, now)));
  }

  Step stepOf(Session waiter) {
    Retry own = waiter.limitWait().orElseThrow();
    if (clearedAt != null && clearedAt.isAfter(own.failedAt())) {
      return new Reschedule(Reason.CLEARED, null);
    }
    if (now.isBefore(own.resumeAt())) {
      return new Stay();
    }
    Instant deadline = FollowUps.deadlineOf(waiter, own);
    // A session that cannot wait for the others needs a failure of its own to fall back or end
    // with.
    if (latest.isAfter(deadline) && latest.isAfter(now)) {
      return new Reschedule(Reason.PROBE, null);
    }
    if (latest.isAfter(now)) {
      return new Reschedule(Reason.SHARED, latest);
    }
    return isProbed ? new Stay() : new Claim();
  }

  /** A probe that has just failed has yet to say how long the limit lasts. */
  private static boolean isProbing(Session session, Instant now) {
    Retry retry = requireNonNull(session.retry());
    boolean canRun = session.phase() == Session.Phase.OPEN || session.turn() != null;
    return canRun
        && (retry.isDue() || retry.stage() == Retry.Stage.PROBING)
        && !isOverdue(retry, now);
  }

  private static boolean isOverdue(Retry probe, Instant now) {
    return now.isAfter(probe.resumeAt().plus(PROBE_PATIENCE));
  }
}
