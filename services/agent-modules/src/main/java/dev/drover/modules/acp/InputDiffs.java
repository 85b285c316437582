package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.modules.common.Diffs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads what a write would do from its tool's input, for goose and Cline, which send no diff. An
 * edit's lines are counted from its own start.
 */
final class InputDiffs {
  private static final Pattern SECTION =
      Pattern.compile("\\*\\*\\* (Add|Update|Delete) File: (.+)");
  private static final String MOVE = "*** Move to: ";

  private InputDiffs() {}

  /** {@code title} begins with the name of the tool. */
  static List<FileChanged> of(Path workspace, String title, JsonNode input) {
    return switch (title.split(": | · ", 2)[0]) {
      case "write" -> whole(workspace, input, input.path("content"));
      case "edit" -> replacement(input, input.path("before").asText(""), input.path("after"));
      case "editor" ->
          input.hasNonNull("old_text") || input.hasNonNull("insert_line")
              ? replacement(input, input.path("old_text").asText(""), input.path("new_text"))
              : whole(workspace, input, input.path("new_text"));
      case "apply_patch" -> patch(input.path("input").asText(input.asText("")));
      default -> List.of();
    };
  }

  private static List<FileChanged> whole(Path workspace, JsonNode input, JsonNode content) {
    String path = input.path("path").textValue();
    return path == null || !content.isTextual()
        ? List.of()
        : List.of(Diffs.proposed(workspace, path, old -> content.asText()));
  }

  private static List<FileChanged> replacement(JsonNode input, String before, JsonNode after) {
    String path = input.path("path").textValue();
    return path == null || !after.isTextual()
        ? List.of()
        : List.of(Diffs.modified(path, before, after.asText()));
  }

  private static List<FileChanged> patch(String patch) {
    List<FileChanged> changes = new ArrayList<>();
    for (String section : patch.split("(?md)^(?=\\*\\*\\* \\w+ File: )", -1)) {
      List<String> lines = section.lines().toList();
      Matcher header = SECTION.matcher(lines.isEmpty() ? "" : lines.get(0));
      if (!header.matches()) {
        continue;
      }
      String path = header.group(2).strip();
      if (lines.size() > 1 && lines.get(1).startsWith(MOVE)) {
        changes.add(Diffs.deleted(path, ""));
        path = lines.get(1).substring(MOVE.length()).strip();
      }
      changes.add(
          switch (header.group(1)) {
            case "Add" -> Diffs.created(path, side(lines, "+"));
            case "Delete" -> Diffs.deleted(path, "");
            default -> Diffs.modified(path, side(lines, "-"), side(lines, "+"));
          });
    }
    return changes;
  }

  private static String side(List<String> lines, String sign) {
    return lines.stream()
        .filter(line -> line.startsWith(sign) || line.startsWith(" "))
        .map(line -> line.substring(1) + "\n")
        .collect(Collectors.joining());
  }
}
