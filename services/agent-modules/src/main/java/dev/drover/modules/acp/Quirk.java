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
  /** It reports a failure as text, between fixed words, and then ends the turn as usual. */
  APOLOGIES_AS_TEXT,
  /** It reports a retry as a thought, and a change of mode as text. */
  EVENTS_AS_TEXT,
  /** It reports a compaction as text. */
  COMPACTION_AS_TEXT,
  /** The text in its request to run or to write is a warning. */
  WARNINGS_AS_CONTENT,
  /** What a write would do is only in its tool's input. */
  DIFFS_IN_INPUT,
  /** It has one error for an unknown session and for a fault of its own. */
  VAGUE_LOAD_ERRORS,
  /** Its {@code authenticate} deletes the user's sign-in of any other method. */
  AUTHENTICATE_SIGNS_OUT,
  /** A workspace can add modes, so no list of them is whole. */
  WORKSPACE_MODES,
  /** It lists a model as {@code $runtime|openai|NAME(openai)}, and its flag takes the name. */
  WRAPPED_MODELS;

  static Set<Quirk> of(String agentName) {
    return switch (agentName.toLowerCase(Locale.ROOT)) {
      case "gemini-cli" ->
          Set.of(THOUGHTS_APART, COMMAND_AS_TITLE, EVENTS_AS_TEXT, AUTHENTICATE_SIGNS_OUT);
      case "copilot" -> Set.of(RUNNING_TOTALS, STATUS_AS_TEXT, COMPACTION_AS_TEXT);
      case "goose" -> Set.of(APOLOGIES_AS_TEXT, COMPACTION_AS_TEXT, DIFFS_IN_INPUT);
      case "cline" -> Set.of(DIFFS_IN_INPUT);
      case "hermes-agent" -> Set.of(STATUS_AS_TEXT);
      case "opencode" -> Set.of(WORKSPACE_MODES, VAGUE_LOAD_ERRORS);
      case "qwen-code" -> Set.of(WRAPPED_MODELS, WARNINGS_AS_CONTENT, COMPACTION_AS_TEXT);
      default -> Set.of();
    };
  }
}
