package dev.drover.model.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.ControlRequested.Action;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Retry.Stage;
import dev.drover.model.session.Session.Phase;
import dev.drover.model.session.Session.Turn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What events do to a session's {@link Retry}, and what follows a turn that has failed for good.
 */
final class RecoveryTransitions {
  private final Draft session;

  RecoveryTransitions(Draft session) {
    this.session = session;
  }

  /** Comes after the other transitions. */
  void apply(Event event) {
    Payload data = event.data();
    if (data instanceof SessionParked
        || data instanceof SessionResumed
        || session.phase == Phase.STOPPING) {
      session.parkAfter = null;
    }
    Retry retry = current();
    if (retry == null) {
      return;
    }
    if (data instanceof PromptSubmitted prompt
        && retry.isDue()
        && prompt.id().equals(retry.followUp())) {
      schedule(retry, prompt);
    } else if (data instanceof PromptRescheduled moved) {
      reschedule(retry, moved);
    } else if (data instanceof SessionResumed resumed && resumed.note() != null) {
      abandon(retry);
      session.parkAfter = null;
    } else if (data instanceof ControlRequested control && callsOff(control, event.turn(), retry)) {
      abandon(retry);
    } else if (session.turn != null && retry.stage() == Stage.PROBING && showsAnAnswer(data)) {
      session.retry = retry.at(Stage.RUNNING).asAnswered();
    }
  }

  /** The order for a turn that starts. A follow-up has only what its person's prompt has left. */
  Order.Run orderFor(Prompt prompt) {
    Retry retry = current();
    if (retry != null && !prompt.isFollowUp()) {
      session.retry = retry.at(Stage.OVER);
      retry = null;
    } else if (retry != null && prompt.isAnotherAttempt()) {
      // Its own request is whole, and is the one to repeat if a limit cuts it short.
      session.retry = retry.finishing(prompt.id());
      retry = null;
    }
    return new Order.Run(
        prompt,
        session.continuity.briefingDue(),
        session.continuity.briefingDue() ? session.roster.toldUpTo() : 0,
        recoveryLeft(),
        retry == null ? null : retry.first(),
        new VerificationTransitions(session).turnStarts(prompt.id()));
  }

  /** The running turn has ended, and its {@link Continuity} is up to date. */
  void turnEnded(Turn turn, TurnCompleted end, @Nullable Failure error) {
    Retry earlier = current();
    Instant now = session.span.updatedAt();
    if (end.continuesAfterLimit()) {
      Duration ran = Duration.between(requireNonNullElse(turn.startedAt(), now), now);
      session.retry =
          new Retry(
              turn.interrupted() ? Stage.ABANDONED : Stage.DUE,
              earlier == null ? turn.id() : earlier.first(),
              turn.id(),
              session.build().workingAgent(),
              requireNonNull(error),
              end.credential(),
              now,
              now,
              (earlier == null ? Retry.Tally.NONE : earlier.tally()).plus(0, 0, Duration.ZERO, ran),
              false);
      session.continuity = session.continuity.withFollowUp(turn.id());
      return;
    }
    boolean goesOn = session.continuity.followUp() != null;
    if (earlier != null) {
      boolean answers =
          earlier.stage() == Stage.PROBING && new TurnTransitions(session).agentSucceeded(end);
      session.retry =
          (answers ? earlier.asAnswered() : earlier).at(goesOn ? Stage.RUNNING : Stage.OVER);
    }
    if (!goesOn && end.status() != TurnStatus.SUCCEEDED && end.status() != TurnStatus.INTERRUPTED) {
      parkAfter(turn.id(), end.status(), error);
    }
  }

  /** A prompt has left the queue without having run. */
  void neverRan(PromptId prompt) {
    Retry retry = current();
    if (retry != null
        && !retry.isDue()
        && session.turn == null
        && prompt.equals(retry.followUp())) {
      giveUp(retry);
    } else if (retry != null
        && retry.stage() == Stage.RUNNING
        && session.turn == null
        && followsUpACheck(prompt)) {
      session.retry = retry.at(Stage.OVER);
    }
  }

  /**
   * With another agent, model or {@code recovery}, the reason to wait may be gone. A new {@code
   * recovery} also counts for the running turn.
   */
  void reconsider(Settings before, Settings after) {
    boolean otherRecovery =
        !Objects.equals(after.options().recovery(), before.options().recovery());
    if (otherRecovery && session.turn != null) {
      session.order(new Order.Recover(recoveryLeft()));
    }
    Retry retry = current();
    boolean otherAgent =
        !after.agent().equals(before.agent()) || !Objects.equals(after.model(), before.model());
    if (retry == null || retry.stage() != Stage.WAITING || (!otherAgent && !otherRecovery)) {
      return;
    }
    if (otherAgent) {
      change(retry.followUp(), Prompt::forOwnAgent);
    }
    endWait(retry, Stage.RUNNING);
  }

  /** A follow-up that names an agent, and no time to wait for, is a fallback. */
  private void schedule(Retry retry, PromptSubmitted followUp) {
    if (followUp.resumeAt() != null) {
      session.retry = retry.at(Stage.WAITING).resumingAt(followUp.resumeAt());
    } else {
      int fallbacks = followUp.agent() == null ? 0 : 1;
      session.retry =
          retry
              .at(Stage.RUNNING)
              .with(retry.tally().plus(0, fallbacks, Duration.ZERO, Duration.ZERO));
    }
    if (retry.stage() == Stage.ABANDONED) {
      abandon(requireNonNull(session.retry));
    }
  }

  private void reschedule(Retry retry, PromptRescheduled moved) {
    if (moved.resumeAt() != null) {
      session.retry = retry.resumingAt(moved.resumeAt());
    } else {
      endWait(
          retry,
          moved.reason() == PromptRescheduled.Reason.CLEARED ? Stage.RUNNING : Stage.PROBING);
    }
  }

  private void endWait(Retry retry, Stage next) {
    Instant now = session.span.updatedAt();
    session.retry =
        retry
            .at(next)
            .resumingAt(now)
            .with(retry.tally().plus(1, 0, Duration.between(retry.failedAt(), now), Duration.ZERO));
    session.askToConfirm();
  }

  /** Whoever sent the first prompt may know only its id, so that calls off its follow-up too. */
  private boolean callsOff(ControlRequested control, @Nullable PromptId target, Retry retry) {
    return (control.action() == Action.INTERRUPT || control.action() == Action.CANCEL)
        && target != null
        && (List.of(retry.first(), retry.failed(), retry.followUp()).contains(target)
            || (session.verification != null && session.verification.includes(target)));
  }

  private void abandon(Retry retry) {
    if (retry.isDue()) {
      session.retry = retry.at(Stage.ABANDONED);
      session.continuity = session.continuity.withFollowUp(retry.failed());
    } else if (session.turn == null && !isPastItsFollowUp(retry)) {
      change(retry.followUp(), Prompt::cancel);
      giveUp(retry);
    }
  }

  private boolean followsUpACheck(PromptId prompt) {
    return session.verification != null && prompt.equals(session.verification.latest().followUp());
  }

  /** The limit is over, and the work has gone on to its checks. */
  private boolean isPastItsFollowUp(Retry retry) {
    return session.verification != null && !session.verification.latest().equals(retry.failed());
  }

  private void giveUp(Retry retry) {
    session.retry = retry.at(Stage.OVER);
    parkAfter(retry.failed(), TurnStatus.FAILED, retry.error());
    session.askToConfirm();
  }

  /** A task stops instead. */
  private void parkAfter(PromptId turn, TurnStatus status, @Nullable Failure error) {
    if (session.settings.options().onFailure() == OnFailure.PARK
        && session.settings.task() == null
        && session.phase == Phase.OPEN) {
      session.parkAfter = new Session.Result(turn, session.span.lastSeq(), status, error);
    }
  }

  private void change(PromptId prompt, UnaryOperator<Prompt> how) {
    session.queue =
        session.queue.stream()
            .map(each -> each.id().equals(prompt) ? how.apply(each) : each)
            .toList();
  }

  private @Nullable Recovery recoveryLeft() {
    Recovery allowed = session.settings.options().recovery();
    Retry retry = current();
    return allowed == null || retry == null ? allowed : retry.tally().leftOf(allowed);
  }

  private @Nullable Retry current() {
    return session.retry == null || session.retry.stage() == Stage.OVER ? null : session.retry;
  }

  private static boolean showsAnAnswer(Payload data) {
    return data instanceof InteractionRequested
        || (data instanceof UsageUpdated updated && updated.usage().tokens() > 0);
  }
}
