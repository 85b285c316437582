package dev.drover.model.event;

import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import org.jspecify.annotations.Nullable;

/**
 * Where a fork comes from.
 *
 * @param session the original session
 * @param turn the turn that was forked; absent if the original's log did not have it
 * @param checkpoint the fork's own copy of that turn's checkpoint
 * @param conversation the id of the fork's own copy of the agent's memory, if it has one
 */
public record Lineage(
    SessionId session,
    @Nullable PromptId turn,
    CheckpointId checkpoint,
    @Nullable String conversation) {}
