package dev.drover.agent;

import dev.drover.model.json.Json;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a CLI that a person runs is told of an MCP server that is a program. In each text, {@code
 * {name}} stands for the server's name.
 *
 * @param file where it keeps the user's servers, relative to their home directory
 * @param template what that file needs, with {@code {program}} and {@code {arguments}}, or {@code
 *     {command}} for both. They are filled in as JSON, which TOML and YAML take too.
 * @param add the arguments with which the CLI writes that itself, before the server's command;
 *     empty if it cannot
 * @param remove the arguments that must run first, if {@code add} does not replace a server
 */
public record McpSettings(String file, String template, List<String> add, List<String> remove) {
  private static final Pattern PLACE = Pattern.compile("\\{(name|program|arguments|command)}");
  private static final String USUAL =
      """
      {
        "mcpServers": {
          "{name}": {"command": {program}, "args": {arguments}}
        }
      }
      """;

  /** A JSON file with the {@code mcpServers} that most CLIs have. */
  public static McpSettings in(String file) {
    return in(file, USUAL);
  }

  public static McpSettings in(String file, String template) {
    return new McpSettings(file, template, List.of(), List.of());
  }

  public McpSettings addedBy(String... arguments) {
    return new McpSettings(file, template, List.of(arguments), remove);
  }

  public McpSettings removedBy(String... arguments) {
    return new McpSettings(file, template, add, List.of(arguments));
  }

  /** The text to merge into the file. */
  public String textFor(McpServer server) {
    return fill(template, server);
  }

  public List<String> argumentsToAdd(McpServer server) {
    return Stream.concat(add.stream().map(word -> fill(word, server)), server.command().stream())
        .toList();
  }

  public List<String> argumentsToRemove(McpServer server) {
    return remove.stream().map(word -> fill(word, server)).toList();
  }

  private static String fill(String text, McpServer server) {
    return PLACE
        .matcher(text)
        .replaceAll(
            place ->
                Matcher.quoteReplacement(
                    switch (place.group(1)) {
                      case "name" -> server.name();
                      case "program" -> Json.text(server.command().get(0));
                      case "arguments" -> Json.text(server.arguments());
                      default -> Json.text(server.command());
                    }));
  }
}
