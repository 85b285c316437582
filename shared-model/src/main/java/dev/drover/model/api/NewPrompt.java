package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.Blob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Input for a session.
 *
 * @param last closes a line agent's stdin after this text; other agents ignore it
 * @param steer joins the running turn, if there is one, instead of waiting for its end. The agent
 *     needs the feature for it.
 * @param attachments files that go with the prompt, each the reply of a {@code POST /v1/blobs} in
 *     the last day. The session keeps its own copy, under another id.
 * @param agent the agent that runs this one turn, in place of the session's own. Meanwhile the
 *     session has an {@code activeAgent}.
 * @param model the model for this one turn
 */
public record NewPrompt(
    String text,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean last,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean steer,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Blob> attachments,
    @Nullable String agent,
    @Nullable String model) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public NewPrompt(String text, boolean last, boolean steer, List<Blob> attachments) {
    this(text, last, steer, attachments, null, null);
  }

  public static NewPrompt of(String text) {
    return new NewPrompt(text, false, false, List.of());
  }

  public NewPrompt steering(boolean join) {
    return new NewPrompt(text, last, join, attachments, agent, model);
  }

  public NewPrompt withAttachments(List<Blob> files) {
    return new NewPrompt(text, last, steer, files, agent, model);
  }

  /** Null stands for the session's own. */
  public NewPrompt to(@Nullable String otherAgent, @Nullable String otherModel) {
    return new NewPrompt(text, last, steer, attachments, otherAgent, otherModel);
  }
}
