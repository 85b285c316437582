package dev.drover.gateway.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Recovery;
import dev.drover.model.session.Retry;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verification;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The one prompt that follows up a turn which was lost, cut by a park or ended by a limit, or which
 * failed its check or its schema. Pure.
 */
final class FollowUps {
  private static final String AFTER_LOSS =
      "Your last turn was cut short by a crash, and may be partly done. Check the state of the work, and go on with it. Do not repeat an action that has already taken effect.";
  private static final String AFTER_PARK =
      "You were paused while you waited for an approval or an answer, and that step did not run. Files may have changed since. Go on with your work, and ask again if you need to.";
  private static final String AFTER_LIMIT =
      "The last turn was cut short by a limit or an outage of the model's provider, and may be partly done. Check the state of the work, and go on with it. Do not repeat an action that has already taken effect.";

  /**
   * The least first wait, if the provider has named a time. It doubles, as that time may be wrong.
   */
  private static final Duration FIRST_WAIT_FOR_RESET = Duration.ofSeconds(1);

  private static final Duration FIRST_BACKOFF = Duration.ofSeconds(5);
  private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(10);
  private static final int MOST_DOUBLINGS = 10;

  private FollowUps() {}

  /** Empty unless one is due. */
  static Optional<Event> of(Session session, Instant now) {
    PromptId turn = session.continuity().followUp();
    if (turn == null || session.isRunning(turn)) {
      return Optional.empty();
    }
    Retry retry = session.retry();
    PromptSubmitted prompt;
    if (retry != null && retry.isDue() && session.phase() != Session.Phase.STOPPING) {
      prompt = afterLimit(session, retry);
    } else if (session.awaitsNextAttempt() && session.phase() != Session.Phase.STOPPING) {
      prompt = nextAttempt(session, requireNonNull(session.verification()));
    } else if (session.phase() != Session.Phase.OPEN) {
      return Optional.empty();
    } else if (session.continuity().losses() > 0) {
      prompt = onSameAgent(session, turn, AFTER_LOSS).causedBy(Cause.LOST, null);
    } else {
      prompt = onSameAgent(session, turn, AFTER_PARK);
    }
    return Optional.of(Event.of(session.id(), now, prompt).inTurn(turn));
  }

  /** The latest that the session may wait until. */
  static Instant deadlineOf(Session session, Retry retry) {
    return retry
        .failedAt()
        .plus(requireNonNullElse(leftOf(session, retry).maxWait(), Duration.ZERO));
  }

  /** It depends on the log alone, so every controller writes the same prompt. */
  private static PromptSubmitted afterLimit(Session session, Retry retry) {
    PromptSubmitted again = onSameAgent(session, retry.failed(), AFTER_LIMIT);
    Recovery left = leftOf(session, retry);
    boolean handedOff = !retry.agent().equals(session.settings().runOn(session.guest()).agent());
    if (handedOff || !left.covers(retry.error(), retry.failedAt())) {
      // The settings have changed since the turn began, so one more try decides.
      return again.causedBy(Cause.LIMIT, null);
    }
    return left.outlasts(retry.error(), retry.failedAt())
        ? again.causedBy(
            Cause.LIMIT, Collections.min(List.of(nextTry(retry), deadlineOf(session, retry))))
        : again.runOn(left.fallback().get(0)).causedBy(Cause.LIMIT, null);
  }

  private static PromptSubmitted nextAttempt(Session session, Verification work) {
    Failure why = requireNonNull(work.due());
    return why.code().equals(Failure.CHECK_FAILED)
        ? onSameAgent(session, work.latest(), AttemptPrompts.afterCheck(work, why))
            .causedBy(Cause.CHECK, null)
        : onSameAgent(session, work.latest(), AttemptPrompts.afterMisfit(why))
            .causedBy(Cause.SCHEMA, null);
  }

  private static Instant nextTry(Retry retry) {
    Instant reset = retry.error().retryAt();
    Duration doubled =
        (reset == null ? FIRST_BACKOFF : FIRST_WAIT_FOR_RESET)
            .multipliedBy(1L << Math.min(retry.tally().waits(), MOST_DOUBLINGS));
    Instant backedOff = retry.failedAt().plus(Collections.min(List.of(doubled, LONGEST_BACKOFF)));
    return reset != null && reset.isAfter(backedOff) ? reset : backedOff;
  }

  private static Recovery leftOf(Session session, Retry retry) {
    return retry
        .tally()
        .leftOf(requireNonNullElse(session.settings().options().recovery(), Recovery.NONE));
  }

  private static PromptSubmitted onSameAgent(Session session, PromptId turn, String text) {
    return PromptSubmitted.of(turn.followUp(), text, Decider.BY).runOn(session.guest());
  }
}
