package dev.drover.model.event;

import dev.drover.model.PromptId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A command or a subagent that goes on beside the agent's turns.
 *
 * @param turn the turn that started the job
 */
public record BackgroundJob(String id, String title, Instant startedAt, @Nullable PromptId turn) {}
