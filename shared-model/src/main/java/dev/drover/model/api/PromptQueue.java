package dev.drover.model.api;

import dev.drover.model.PromptId;
import dev.drover.model.event.Blob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The prompts that have not started, in the order in which they will. */
public record PromptQueue(List<Queued> prompts) {
  /** One of them. If its text is only a preview, {@code full} holds the data of its event. */
  public record Queued(PromptId id, String text, List<Blob> attachments, @Nullable Blob full) {}
}
