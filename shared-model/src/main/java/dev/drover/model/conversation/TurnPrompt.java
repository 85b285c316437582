package dev.drover.model.conversation;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Payload.PromptSubmitted;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A prompt that a person sent, or that Drover sent for them.
 *
 * @param by who sent the prompt
 * @param cause why Drover sent the prompt, if no person did
 * @param agent the agent that the prompt names, in place of the session's own
 * @param model the model of that agent
 * @param full the whole data of the prompt's event, if {@code text} is only a preview
 */
public record TurnPrompt(
    String text,
    String by,
    @Nullable Cause cause,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments,
    @Nullable String agent,
    @Nullable String model,
    @Nullable Blob full) {

  static TurnPrompt of(PromptSubmitted prompt, @Nullable Blob full) {
    return new TurnPrompt(
        prompt.text(),
        prompt.by(),
        prompt.cause(),
        prompt.attachments(),
        prompt.agent(),
        prompt.model(),
        full);
  }
}
