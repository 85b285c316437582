package dev.drover.agent.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.ToolCall;
import dev.drover.model.json.Json;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a tool acts on in its input, under the names that agents commonly use. */
public final class Calls {
  private static final Pattern PATH_FIELD =
      Pattern.compile(
          "(?i)(|file|notebook|absolute|dir|move|old|new)_?paths?|file_?name|source|destination");

  private Calls() {}

  /** The paths are as the input has them. The host resolves them before anyone judges the call. */
  public static ToolCall of(String name, String kind, @Nullable JsonNode input) {
    JsonNode given = requireNonNullElse(input, Json.object());
    return new ToolCall(
        name,
        kind,
        kind.equals("execute") ? commandIn(given) : null,
        pathsIn(given).distinct().toList(),
        false);
  }

  /** The text of every field, at any depth, that is named like a path. */
  public static Stream<String> pathsIn(JsonNode input) {
    Stream<String> own =
        input
            .propertyStream()
            .filter(field -> PATH_FIELD.matcher(field.getKey()).matches())
            .flatMap(field -> textsOf(field.getValue()));
    return Stream.concat(own, input.valueStream().flatMap(Calls::pathsIn));
  }

  /**
   * A list under {@code command} is one command's words, and under {@code commands} several
   * commands.
   */
  private static @Nullable String commandIn(JsonNode input) {
    JsonNode command = input.has("command") ? input.path("command") : input.path("cmd");
    JsonNode several = input.path("commands");
    if (command.isTextual()) {
      return command.asText();
    }
    if (isListOfText(command)) {
      return textsOf(command)
          .map(word -> "'" + word.replace("'", "'\\''") + "'")
          .collect(Collectors.joining(" "));
    }
    return isListOfText(several) ? textsOf(several).collect(Collectors.joining("\n")) : null;
  }

  private static boolean isListOfText(JsonNode value) {
    return value.isArray() && value.valueStream().allMatch(JsonNode::isTextual);
  }

  private static Stream<String> textsOf(JsonNode value) {
    return (value.isArray() ? value.valueStream() : Stream.of(value))
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText);
  }
}
