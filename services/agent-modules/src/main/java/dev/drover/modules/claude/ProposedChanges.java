package dev.drover.modules.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.modules.common.Diffs;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Works out what a tool would write, since the CLI's request holds only the tool's input. */
final class ProposedChanges {
  private static final int MAX_EDITS = 100;
  private static final long MAX_RESULT_CHARS = 4 << 20;

  private ProposedChanges() {}

  /** Empty for a tool that writes no file. */
  static Optional<FileChanged> of(Path workspace, String tool, JsonNode input) {
    String path = input.path(tool.equals("NotebookEdit") ? "notebook_path" : "file_path").asText();
    if (path.isEmpty()) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (tool) {
          case "Write" -> Diffs.proposed(workspace, path, old -> input.path("content").asText());
          case "Edit" -> edited(workspace, path, List.of(input));
          case "MultiEdit" -> edited(workspace, path, input.path("edits").valueStream().toList());
          case "NotebookEdit" -> editedCell(workspace, path, input);
          default -> null;
        });
  }

  /** If the edits cannot be placed in the file, each one's old and new text is shown alone. */
  private static FileChanged edited(Path workspace, String path, List<JsonNode> edits) {
    boolean isNew = Diffs.isMissing(workspace, path);
    // The CLI matches against LF, whatever the file has.
    Optional<String> before =
        isNew
            ? Optional.of("")
            : Diffs.textOf(workspace, path).map(text -> text.replace("\r\n", "\n"));
    Optional<String> after = before.filter(text -> edits.size() <= MAX_EDITS);
    for (JsonNode edit : edits) {
      after = after.flatMap(text -> applied(edit, text));
    }
    if (after.isPresent()) {
      return isNew
          ? Diffs.created(path, after.get())
          : Diffs.modified(path, before.orElseThrow(), after.get());
    }
    return new FileChanged(
        path,
        "modified",
        edits.stream()
            .map(edit -> Diffs.modified(path, oldText(edit), newText(edit)).diff())
            .filter(Objects::nonNull)
            .collect(
                Collectors.joining(
                    "", "", "\\ Only the replaced text is shown, not its places in the file.\n")));
  }

  private static Optional<String> applied(JsonNode edit, String text) {
    String from = oldText(edit);
    String to = newText(edit);
    if (from.isEmpty()) {
      return text.isEmpty() ? Optional.of(to) : Optional.empty();
    }
    int at = text.indexOf(from);
    if (at < 0) {
      return Optional.empty();
    }
    if (!edit.path("replace_all").asBoolean()) {
      return Optional.of(text.substring(0, at) + to + text.substring(at + from.length()));
    }
    long places = ((long) text.length() - text.replace(from, "").length()) / from.length();
    return text.length() + places * to.length() > MAX_RESULT_CHARS
        ? Optional.empty()
        : Optional.of(text.replace(from, to));
  }

  private static String oldText(JsonNode edit) {
    return edit.path("old_string").asText();
  }

  private static String newText(JsonNode edit) {
    return edit.path("new_string").asText();
  }

  /** The diff is of the cell's source, which people can read, and not of the notebook's JSON. */
  private static FileChanged editedCell(Path workspace, String path, JsonNode input) {
    String mode = input.path("edit_mode").asText("replace");
    String cell = input.path("cell_id").asText();
    Optional<String> before =
        mode.equals("insert")
            ? Optional.of("")
            : Diffs.textOf(workspace, path).flatMap(notebook -> sourceOf(cell, notebook));
    String after = mode.equals("delete") ? "" : input.path("new_source").asText();
    return before
        .map(source -> Diffs.modified(path, source, after))
        .orElseGet(() -> Diffs.overwritten(path, after));
  }

  /** A cell is named by its id, or by its position as in {@code cell-3}. */
  private static Optional<String> sourceOf(String cell, String notebook) {
    JsonNode cells;
    try {
      cells = Json.parseObject(notebook.getBytes(UTF_8)).path("cells");
    } catch (MalformedJsonException e) {
      return Optional.empty();
    }
    return cells
        .valueStream()
        .filter(each -> cell.equals(each.path("id").textValue()))
        .findFirst()
        .or(
            () ->
                cell.matches("cell-\\d{1,6}")
                    ? Optional.ofNullable(cells.get(Integer.parseInt(cell.substring(5))))
                    : Optional.empty())
        .map(found -> found.path("source"))
        .map(
            source ->
                source.isArray()
                    ? source.valueStream().map(JsonNode::asText).collect(Collectors.joining())
                    : source.asText());
  }
}
