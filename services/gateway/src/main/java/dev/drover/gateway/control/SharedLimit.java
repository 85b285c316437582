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
 * @param sessions those whose recovery is not over
 * @param clearedAt when the latest probe began that got an answer
 */
record SharedLimit(List<Session> sessions, @Nullable Instant clearedAt) {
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

  Step stepOf(Session waiter, Instant now) {
    Retry own = waiter.limitWait().orElseThrow();
    if (isClearedFor(own, now)) {
      return new Reschedule(Reason.CLEARED, null);
    }
    if (now.isBefore(own.resumeAt())) {
      return new Stay();
    }
    Instant deadline = FollowUps.deadlineOf(waiter, own);
    Instant latest =
        sessions.stream()
            .flatMap(other -> other.limitWait().stream())
            .map(Retry::resumeAt)
            .max(Comparator.naturalOrder())
            .orElse(now);
    // A session that cannot wait for the others needs a failure of its own to fall back or end
    // with.
    if (latest.isAfter(deadline) && latest.isAfter(now)) {
      return new Reschedule(Reason.PROBE, null);
    }
    if (latest.isAfter(now)) {
      return new Reschedule(Reason.SHARED, latest);
    }
    return sessions.stream().anyMatch(other -> isProbing(other, now)) ? new Stay() : new Claim();
  }

  private boolean isClearedFor(Retry own, Instant now) {
    return Stream.concat(
            Stream.ofNullable(clearedAt),
            sessions.stream()
                .filter(other -> other.turn() != null)
                .map(other -> requireNonNull(other.retry()))
                .filter(probe -> probe.stage() == Retry.Stage.PROBING && isOverdue(probe, now))
                .map(Retry::resumeAt))
        .anyMatch(began -> began.isAfter(own.failedAt()));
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
