package dev.drover.gateway.store;

import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for one turn's checkpoint among a session's events, from the latest backwards. */
final class TurnCheckpoint {
  static final Set<String> TYPES = Set.of("turn.completed", "checkpoint.saved", "turn.started");

  private final PromptId turn;
  private @Nullable TurnStatus status;
  private boolean hasStarted;
  private @Nullable CheckpointSaved saved;

  /** That of the turn whose start comes next. */
  private @Nullable CheckpointSaved sinceStart;

  TurnCheckpoint(PromptId turn) {
    this.turn = turn;
  }

  /** The checkpoint of a steered turn names the steering prompt, which ends first. */
  boolean readsOnAfter(PublishedEvent published) {
    Event event = published.entry().event();
    boolean isOwn = turn.equals(event.turn());
    if (event.data() instanceof TurnCompleted end && isOwn) {
      status = end.status();
    } else if (event.data() instanceof CheckpointSaved checkpoint && event.turn() != null) {
      saved = isOwn ? checkpoint : null;
      sinceStart = checkpoint;
    } else if (event.data() instanceof TurnStarted) {
      saved = isOwn ? sinceStart : null;
      sinceStart = null;
      hasStarted = isOwn;
      return !isOwn;
    }
    return saved == null;
  }

  CheckpointSaved found() {
    if (saved != null) {
      return saved;
    }
    if (status == null) {
      throw ErrorCode.TURN_NOT_FOUND.exception(
          "The session has no finished turn %s, or its events are no longer kept. Give a turn's whole id."
              .formatted(turn));
    }
    if (!hasStarted) {
      throw ErrorCode.NO_CHECKPOINT.exception(
          "Prompt %s started no turn, so it has no changes of its own.".formatted(turn));
    }
    throw ErrorCode.NO_CHECKPOINT.exception(
        "Turn %s %s, so what it changed is not known. Ask for the session's changes."
            .formatted(
                turn,
                status == TurnStatus.LOST
                    ? "was lost before it was saved"
                    : "ended without a checkpoint"));
  }
}
