package dev.drover.model.api;

import dev.drover.model.PromptId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The prompts that have not started, in the order in which they will run. */
public record PromptQueue(List<Queued> prompts) {
  /**
   * A prompt that has not started.
   *
   * @param full the whole data of the prompt's event, if {@code text} is only a preview
   * @param agent the agent that the prompt names, if any
   * @param cause why Drover sent the prompt, if no person did
   */
  public record Queued(
      PromptId id,
      String text,
      List<Blob> attachments,
      @Nullable Blob full,
      @Nullable String agent,
      @Nullable Cause cause) {
    /**
     * @deprecated Use the constructor that takes every component.
     */
    @Deprecated
    public Queued(PromptId id, String text, List<Blob> attachments, @Nullable Blob full) {
      this(id, text, attachments, full, null, null);
    }
  }
}
