package dev.drover.gateway.store;

import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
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
  private @Nullable CheckpointSaved saved;

  TurnCheckpoint(PromptId turn) {
    this.turn = turn;
  }

  boolean readsOnAfter(PublishedEvent published) {

    Event event = EventCodec.readPublished(published.tree()).event();
    if (!turn.equals(event.turn())) {
      return true;
    }
    if (event.data() instanceof TurnCompleted end) {
      status = end.status();
    } else if (event.data() instanceof CheckpointSaved checkpoint) {
      saved = checkpoint;
    }
    return saved == null && !(event.data() instanceof TurnStarted);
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
    throw ErrorCode.NO_CHECKPOINT.exception(
        "Turn %s %s, so what it changed is not known. Ask for the session's changes."
            .formatted(
                turn,
                status == TurnStatus.LOST
                    ? "was lost before it was saved"
                    : "ended without a checkpoint"));
  }
}
