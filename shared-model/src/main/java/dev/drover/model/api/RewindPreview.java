package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.PromptId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.RewindScope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a rewind would change.
 *
 * @param undoes the number of the rewind that it would undo
 * @param takenBack the turns that would leave the conversation, oldest first
 * @param broughtBack the turns that an earlier rewind took back, and that would return
 * @param changes from the session's last checkpoint to the files that it would have. Absent if only
 *     the conversation is rewound.
 * @param prompt the first prompt that a person sent among the turns taken back, so that a client
 *     can offer to send it again
 * @param warnings sentences on what else it would do
 */
public record RewindPreview(
    RewindScope what,
    @Nullable Integer undoes,
    List<AffectedTurn> takenBack,
    List<AffectedTurn> broughtBack,
    @Nullable WorkspaceChanges changes,
    @Nullable ReturnedPrompt prompt,
    List<String> warnings) {

  /**
   * A turn that leaves the conversation, or returns to it.
   *
   * @param prompt the start of the turn's prompt, on one line
   */
  public record AffectedTurn(PromptId id, String prompt) {}

  /** A whole prompt, as it can be sent again. */
  public record ReturnedPrompt(
      String text, @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments) {}
}
