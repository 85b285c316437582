package dev.drover.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names a prompt, and the turn that it starts. */
public record PromptId(@JsonValue String value) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public PromptId {
    Ids.check("prompt", value);
  }

  public static PromptId random() {
    return new PromptId("p_" + Ids.random());
  }

  /** The same seed gives the same id on every gateway. */
  public static PromptId derivedFrom(String seed) {
    return new PromptId("p_" + Ids.digest("prompt", seed));
  }

  /** The id of the one follow-up that this turn can have. */
  public PromptId followUp() {
    return derivedFrom("after " + value);
  }

  @Override
  public String toString() {
    return value;
  }
}
