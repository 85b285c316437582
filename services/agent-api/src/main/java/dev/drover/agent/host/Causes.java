package dev.drover.agent.host;

import dev.drover.agent.protocol.Recent;
import dev.drover.model.PromptId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.JobStarted;
import dev.drover.model.event.Payload.Media;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.ReasoningDelta;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the turn that caused an event. Work in the background outlasts its turn, so that need not
 * be the running one. Used on the agent's loop.
 */
final class Causes {
  /** The turn in which something began. With none, it began between turns. */
  private record Origin(@Nullable PromptId turn) {}

  private final Recent<Origin> calls = new Recent<>();
  private final Recent<Origin> jobs = new Recent<>();
  private final Recent<Origin> interactions = new Recent<>();
  private final Recent<Origin> messages = new Recent<>();
  private final Predicate<String> isAtWork;

  /** {@code isAtWork} says whether a call, or a job that it started, is still open. */
  Causes(Predicate<String> isAtWork) {
    this.isAtWork = isAtWork;
  }

  /** The turn that made the call, or none if that is not known. */
  @Nullable PromptId turnOfCall(@Nullable String call) {
    return find(calls, call).map(Origin::turn).orElse(null);
  }

  /**
   * The event's turn, which is remembered for whatever the event begins.
   *
   * @param otherwise its turn, unless it goes on with earlier work
   */
  @Nullable PromptId attribute(Payload event, @Nullable PromptId otherwise) {
    Origin origin = originOf(event).orElseGet(() -> new Origin(otherwise));
    if (event instanceof MessageDelta delta) {
      messages.put(delta.message(), origin);
    } else if (event instanceof ReasoningDelta delta) {
      messages.put(delta.message(), origin);
    } else if (event instanceof MessageCompleted whole) {
      messages.remove(whole.message());
    } else if (event instanceof ReasoningCompleted whole) {
      messages.remove(whole.message());
    } else if (event instanceof ToolStarted tool) {
      calls.put(tool.call(), origin);
    } else if (event instanceof JobStarted job) {
      jobs.put(job.id(), origin);
    } else if (event instanceof InteractionRequested asked) {
      interactions.put(asked.id(), origin);
    }
    return origin.turn();
  }

  /** Whether the event goes on with the work of a turn other than this one. */
  boolean isOfAnotherTurn(Payload event, PromptId turn) {
    return originOf(event).map(Origin::turn).filter(other -> !other.equals(turn)).isPresent();
  }

  private Optional<Origin> originOf(Payload event) {
    if (event instanceof MessageCompleted whole) {
      return messages.find(whole.message());
    } else if (event instanceof ReasoningCompleted whole) {
      return messages.find(whole.message());
    } else if (event instanceof ToolStarted tool) {
      return find(calls, tool.parent());
    } else if (event instanceof ToolOutput output) {
      return calls.find(output.call());
    } else if (event instanceof ToolCompleted tool) {
      return calls.find(tool.call());
    } else if (event instanceof Media media) {
      return find(calls, media.call());
    } else if (event instanceof JobStarted job) {
      return find(calls, job.call());
    } else if (event instanceof JobCompleted job) {
      return jobs.find(job.id());
    } else if (event instanceof InteractionRequested asked) {
      // Some agents ask before they announce a call, and use its id again in each turn.
      return Optional.ofNullable(asked.call()).filter(isAtWork).flatMap(calls::find);
    } else if (event instanceof InteractionResolved answer) {
      return interactions.find(answer.id());
    }
    return Optional.empty();
  }

  private static Optional<Origin> find(Recent<Origin> known, @Nullable String id) {
    return Optional.ofNullable(id).flatMap(known::find);
  }
}
