package dev.drover.platform.log;

import dev.drover.model.Text;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionResumed;
import java.util.Optional;

/** Finds prompts in events, and names turns by them. Pure. */
public final class Prompts {
  private static final int NAME_CHARS = 120;

  private Prompts() {}

  /** A first prompt and a note ride in other events. */
  public static Optional<PromptSubmitted> in(Payload data) {
    if (data instanceof SessionCreated created) {
      return Optional.ofNullable(created.prompt());
    }
    if (data instanceof SessionResumed resumed) {
      return Optional.ofNullable(resumed.note());
    }
    return data instanceof PromptSubmitted prompt ? Optional.of(prompt) : Optional.empty();
  }

  /** Its start, on one line. */
  public static String nameOf(PromptSubmitted prompt) {
    return prompt.text().isBlank() ? "(no text)" : Text.oneLine(prompt.text(), NAME_CHARS);
  }
}
