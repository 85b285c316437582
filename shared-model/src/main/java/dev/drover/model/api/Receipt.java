package dev.drover.model.api;

import dev.drover.model.PromptId;
import org.jspecify.annotations.Nullable;

/**
 * Says that a request is stored.
 *
 * @param id the prompt's id, if the request stored a prompt or a note
 * @param seq the {@code seq} of the request's event
 * @param warning what the caller should know, such as that a share lends their credentials
 */
public record Receipt(@Nullable PromptId id, long seq, @Nullable String warning) {
  public Receipt(@Nullable PromptId id, long seq) {
    this(id, seq, null);
  }
}
