package dev.drover.modules.acp;

import java.util.Locale;
import java.util.Set;

/**
 * A way in which an agent departs from the protocol. It is known by the name that the agent gives,
 * so an entry in YAML needs to know none.
 */
enum Quirk {
  /** Its output tokens leave out its reasoning, and so does its total. */
  THOUGHTS_APART,
  /** It gives no input for a shell call, whose title is its command. */
  COMMAND_AS_TITLE,
  /** Its token counts add up over the life of its process. */
  RUNNING_TOTALS,
  /** It reports retries and failures as text of the model's, and then ends the turn as usual. */
  STATUS_AS_TEXT,
  /** A workspace can add modes, so no list of them is whole. */
  WORKSPACE_MODES,
  /** It lists a model as {@code $runtime|openai|NAME(openai)}, and its flag takes the name. */
  WRAPPED_MODELS;

  static Set<Quirk> of(String agentName) {
    return switch (agentName.toLowerCase(Locale.ROOT)) {
      case "gemini-cli" -> Set.of(THOUGHTS_APART, COMMAND_AS_TITLE);
      case "copilot" -> Set.of(RUNNING_TOTALS, STATUS_AS_TEXT);
      case "goose", "hermes-agent" -> Set.of(STATUS_AS_TEXT);
      case "opencode" -> Set.of(WORKSPACE_MODES);
      case "qwen-code" -> Set.of(WRAPPED_MODELS);
      default -> Set.of();
    };
  }
}
