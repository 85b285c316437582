package dev.drover.platform.log;

import dev.drover.model.Text;
import dev.drover.model.event.Payload.PromptSubmitted;

/** Names turns by their prompts. Pure. */
public final class Prompts {
  private static final int NAME_CHARS = 120;

  private Prompts() {}

  /** Its start, on one line. */
  public static String nameOf(PromptSubmitted prompt) {
    return prompt.text().isBlank() ? "(no text)" : Text.oneLine(prompt.text(), NAME_CHARS);
  }
}
