package dev.drover.model.event;

import dev.drover.model.CheckpointId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where an imported session comes from.
 *
 * @param conversation the conversation's id in the agent's plain CLI
 * @param directory the directory in which the conversation took place, on its owner's machine
 * @param subdirectory where that directory is in the workspace; absent for the top
 * @param turns how many {@code turn.imported} events follow the session's first event
 * @param until when the last of those turns ended
 * @param checkpoint the session's first checkpoint, which holds what was uploaded
 * @param memory the id of the session's own copy of the agent's memory, if it has one
 */
public record ImportOrigin(
    String conversation,
    String directory,
    @Nullable String subdirectory,
    int turns,
    Instant until,
    CheckpointId checkpoint,
    @Nullable String memory) {}
