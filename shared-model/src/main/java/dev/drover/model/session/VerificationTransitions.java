package dev.drover.model.session;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.Text;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Check;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Verify;
import dev.drover.model.session.Session.Turn;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What events do to a session's {@link Verification}. A turn that says it continues always gets its
 * follow-up, as clients wait for that. If the follow-up is no longer wanted, it is cancelled in the
 * queue.
 */
final class VerificationTransitions {
  private static final int MAX_REPAIRS = 2;
  private static final int REASON_CHARS = 4000;
  private static final int PATH_CHARS = 300;

  private final Draft session;

  VerificationTransitions(Draft session) {
    this.session = session;
  }

  /** Comes after the other transitions. */
  void apply(Event event) {
    Verification work = session.verification;
    if (work == null) {
      return;
    }
    Payload data = event.data();
    if (data instanceof CheckStarted started) {
      work = work.checking(started.command());
    } else if (data instanceof PromptSubmitted prompt
        && prompt.id().equals(work.latest().followUp())) {
      work = work.withDue(null);
    } else if (data instanceof ControlRequested control && callsOff(control, event.turn(), work)) {
      work = work.callOff();
    }
    session.verification = work;
    if (work.isDue()) {
      // A note that resumes the session does not stand in for this follow-up.
      session.continuity = session.continuity.withFollowUp(work.latest());
    }
    cancelIfUnwanted(work);
  }

  /** Counts a turn that starts. Gives what its worker is to check, if anything. */
  Order.@Nullable Attempt turnStarts(PromptId turn) {
    Verify verify = session.settings.options().verify();
    Assignment task = session.settings.task();
    if (verify == null && (task == null || task.outputSchema() == null)) {
      session.verification = null;
      return null;
    }
    Verification earlier = session.verification;
    Verification work =
        earlier != null && turn.equals(earlier.latest().followUp())
            ? earlier.followedUp()
            : Verification.of(turn);
    session.verification = work;
    return new Order.Attempt(
        work.first(), verify, work.failedChecks() + 1, work.misfits() < MAX_REPAIRS);
  }

  /** The running turn has ended, and its {@link Continuity} is up to date. */
  void turnEnded(Turn turn, TurnCompleted end, @Nullable Failure error) {
    Verification work = session.verification;
    if (work == null) {
      return;
    }
    Instant now = session.span.updatedAt();
    Duration ran = Duration.between(requireNonNullElse(turn.startedAt(), now), now);
    work =
        work.ended(
            ran,
            new TurnTransitions(session).agentSucceeded(end),
            end.check() == null ? null : inShort(end.check()),
            error);
    if (end.continuesAfterCheck()) {
      work = work.withDue(error);
      session.continuity = session.continuity.withFollowUp(turn.id());
    }
    session.verification = work;
  }

  /**
   * An interrupt with a cause is the controller's, which then ends the follow-up with that same
   * cause.
   */
  private boolean callsOff(ControlRequested control, @Nullable PromptId target, Verification work) {
    return switch (control.action()) {
      case INTERRUPT ->
          control.cause() == null
              && (work.includes(target) || (session.turn != null && session.turn.interrupted()));
      case RESTART -> session.turn != null;
      case CANCEL, STOP -> false;
    };
  }

  private void cancelIfUnwanted(Verification work) {
    if (session.queue.stream().anyMatch(prompt -> isUnwanted(prompt, work))) {
      session.queue =
          session.queue.stream()
              .map(prompt -> isUnwanted(prompt, work) ? prompt.cancel() : prompt)
              .toList();
    }
  }

  private boolean isUnwanted(Prompt prompt, Verification work) {
    if (!prompt.isFollowUp() || prompt.cancelled()) {
      return false;
    }
    boolean personWaits =
        session.queue.stream().anyMatch(other -> other.cause() == null && !other.cancelled());
    return work.calledOff()
        || (prompt.isAnotherAttempt() && (personWaits || isNoLongerAskedFor(prompt, work)));
  }

  /** The settings may have changed since the turn began. */
  private boolean isNoLongerAskedFor(Prompt followUp, Verification work) {
    Verify verify = session.settings.options().verify();
    return followUp.cause() == Cause.CHECK
        && (verify == null || work.failedChecks() >= verify.attemptsOrDefault());
  }

  private static Check inShort(Check check) {
    return new Check(
        check.status(),
        check.exitCode(),
        Text.tail(check.output(), Check.OUTPUT_CHARS),
        check.reason() == null ? null : Text.abbreviate(check.reason(), REASON_CHARS),
        check.changed().stream()
            .limit(Check.MAX_CHANGED)
            .map(path -> Text.abbreviate(path, PATH_CHARS))
            .toList(),
        check.unmatched());
  }
}
