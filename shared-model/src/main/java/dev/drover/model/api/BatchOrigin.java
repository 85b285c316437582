package dev.drover.model.api;

import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import org.jspecify.annotations.Nullable;

/**
 * The turn of a session from which a batch's tasks start. The session is left as it is.
 *
 * @param turn by default the last turn that has a checkpoint when the batch is made
 */
public record BatchOrigin(SessionId session, @Nullable PromptId turn) {}
