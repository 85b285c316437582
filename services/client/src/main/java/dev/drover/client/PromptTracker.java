package dev.drover.client;

import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows a prompt to its result. After a limit or a lost worker, that is the end of the last
 * follow-up, and not of the prompt's own turn. Give it every event of the session, in order.
 */
public final class PromptTracker {
  private PromptId current;

  /** The turn that was cut short, until the prompt that goes on with its work has started. */
  private @Nullable TurnCompleted cut;

  private boolean submitted = true;

  /** The turn that the prompt was sent to steer, unless it came too late for that. */
  private @Nullable PromptId joined;

  public PromptTracker(PromptId prompt) {
    current = prompt;
  }

  /** The prompt that has the work now, or is about to get it. */
  public PromptId current() {
    return current;
  }

  /** The result, if this event brings it. */
  public Optional<TurnCompleted> accept(Event event) {
    Payload data = event.data();
    if (data instanceof TurnCompleted end && current.equals(event.turn())) {
      if (joined != null && mayBeFollowedUp(end)) {
        // Only the steered turn's own end, which comes next, says whether the work goes on.
        current = joined;
        joined = null;
        return Optional.empty();
      }
      if (!end.continues()) {
        return Optional.of(end);
      }
      current = current.followUp();
      cut = end;
      submitted = false;
    } else if (data instanceof PromptSubmitted prompt && prompt.id().equals(current)) {
      submitted = true;
      joined = prompt.steer() ? event.turn() : null;
    } else if (data instanceof TurnCompleted && Objects.equals(joined, event.turn())) {
      joined = null;
    } else if (data instanceof TurnStarted && current.equals(event.turn())) {
      cut = null;
    } else if (data instanceof SessionResumed resumed
        && resumed.note() != null
        && yieldsToANote()) {
      current = resumed.note().id();
      cut = null;
      submitted = true;
    } else if (data instanceof SessionStopped) {
      return Optional.of(TurnCompleted.interrupted());
    }
    return Optional.empty();
  }

  private static boolean mayBeFollowedUp(TurnCompleted end) {
    return end.status() == TurnStatus.LOST
        || (end.error() != null && (end.error().isTemporary() || end.error().rejectsTheWork()));
  }

  /** The follow-up of a lost turn stays in the queue, once it is there. */
  private boolean yieldsToANote() {
    return cut != null && (!submitted || cut.status() == TurnStatus.FAILED);
  }
}
