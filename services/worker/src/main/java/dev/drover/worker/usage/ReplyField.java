package dev.drover.worker.usage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is read from a model's reply, and where the Anthropic Messages, OpenAI Responses, OpenAI
 * Chat and Gemini APIs put it. A path starts at the root of a body or an event and ignores arrays,
 * so nothing inside the model's text or a tool's input can match.
 */
enum ReplyField {
  MODEL("model", "modelVersion"),

  /** Includes the cached tokens only if {@link #CACHED_WITHIN} names them. */
  INPUT("usage.input_tokens"),
  /** Includes the cached tokens. */
  PROMPT("usage.prompt_tokens", "usageMetadata.promptTokenCount"),
  TOOL_PROMPT("usageMetadata.toolUsePromptTokenCount"),
  CACHED_APART("usage.cache_read_input_tokens"),
  CACHED_WITHIN(
      "usage.input_tokens_details.cached_tokens",
      "usage.prompt_tokens_details.cached_tokens",
      "usageMetadata.cachedContentTokenCount"),
  WRITTEN_APART("usage.cache_creation_input_tokens"),
  WRITTEN_WITHIN(
      "usage.input_tokens_details.cache_write_tokens",
      "usage.prompt_tokens_details.cache_write_tokens"),

  /** Comes at the reply's end. */
  OUTPUT("usage.output_tokens", "usage.completion_tokens"),
  /** Is final only with a {@link #FINISH}. */
  OUTPUT_SO_FAR("usageMetadata.candidatesTokenCount", "message.usage.output_tokens"),
  THOUGHTS("usageMetadata.thoughtsTokenCount"),
  FINISH("candidates.finishReason"),
  /** Shows whether a provider counts reasoning apart from the output. */
  TOTAL("usage.total_tokens"),
  ERROR("error.message", "message"),

  /** What the model wrote. Events that repeat earlier text are left out. */
  TEXT(
      "delta",
      "delta.text",
      "delta.thinking",
      "delta.partial_json",
      "content.text",
      "content.thinking",
      "output.content.text",
      "output.arguments",
      "choices.text",
      "choices.delta.content",
      "choices.delta.reasoning_content",
      "choices.delta.tool_calls.function.arguments",
      "choices.message.content",
      "choices.message.tool_calls.function.arguments",
      "candidates.content.parts.text");

  /** Streams wrap a reply's fields in one of these. */
  private static final List<String> WRAPPERS = List.of("message", "response");

  static final Place ROOT = index();

  // List.of is immutable, which Error Prone cannot tell from the type.
  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> paths;

  ReplyField(String... paths) {
    this.paths = List.of(paths);
  }

  /** A place in a reply's JSON. It does not change once the paths are indexed. */
  static final class Place {
    static final Place ELSEWHERE = new Place();

    private final Map<String, Place> members = new HashMap<>();
    private @Nullable ReplyField field;

    Place member(String name) {
      return members.getOrDefault(name, ELSEWHERE);
    }

    @Nullable ReplyField field() {
      return field;
    }

    private Place make(String path) {
      Place place = this;
      for (String name : path.split("\\.", -1)) {
        place = place.members.computeIfAbsent(name, absent -> new Place());
      }
      return place;
    }
  }

  private static Place index() {
    Place root = new Place();
    for (ReplyField field : values()) {
      for (String path : field.paths) {
        WRAPPERS.forEach(wrapper -> root.make(wrapper + "." + path).field = field);
      }
    }
    // A path that names its wrapper wins.
    for (ReplyField field : values()) {
      field.paths.forEach(path -> root.make(path).field = field);
    }
    return root;
  }
}
