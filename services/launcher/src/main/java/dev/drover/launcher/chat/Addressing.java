package dev.drover.launcher.chat;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.event.AgentChoice;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a person names an agent: {@code AGENT[:MODEL]} in a flag, or after {@code /to} in a prompt.
 */
public final class Addressing {
  private static final Pattern TO =
      Pattern.compile("/to(?:\\s+(\\S+)\\s*(.*)|\\s*)", Pattern.DOTALL);

  private Addressing() {}

  /** A model's name may have colons of its own. */
  public static AgentChoice choice(String text) {
    String[] parts = text.split(":", 2);
    if (Stream.of(parts).anyMatch(String::isBlank)) {
      throw new UsageException("Name an agent as AGENT or AGENT:MODEL, and not as '" + text + "'.");
    }
    return new AgentChoice(parts[0], parts.length == 2 ? parts[1] : null);
  }

  /** A prompt that begins with {@code /to AGENT} goes to that agent. Any other stays as it is. */
  public static NewPrompt route(NewPrompt typed) {
    Matcher to = TO.matcher(typed.text());
    if (!to.matches()) {
      return typed;
    }
    if (to.group(1) == null || to.group(2).isBlank()) {
      throw new UsageException("Write it as: /to AGENT[:MODEL] PROMPT");
    }
    AgentChoice choice = choice(to.group(1));
    return NewPrompt.of(to.group(2))
        .withAttachments(typed.attachments())
        .to(choice.agent(), choice.model());
  }
}
