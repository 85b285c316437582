package dev.drover.model.api;

import dev.drover.model.PromptId;
import org.jspecify.annotations.Nullable;

/**
 * Says that a request is stored.
 *
 * @param id the prompt's id, for a prompt
 * @param seq the place of the request's event in the log
 * @param warning what the caller should know, such as that a share lends their credentials
 */
public record Receipt(@Nullable PromptId id, long seq, @Nullable String warning) {
  public Receipt(@Nullable PromptId id, long seq) {
    this(id, seq, null);
  }
}
