package dev.drover.worker.workspace.publish;

import dev.drover.model.Text;
import dev.drover.platform.disk.FileNames;
import java.util.List;
import java.util.stream.Collectors;

/** Names files in a sentence. */
public final class PathList {
  private static final int MAX_NAMED = 10;
  private static final int MAX_PATH_CHARS = 200;

  private PathList() {}

  static String of(String path) {
    return "'" + Text.oneLine(FileNames.display(path), MAX_PATH_CHARS) + "'";
  }

  public static String of(List<String> paths) {
    List<String> distinct = paths.stream().distinct().toList();
    int more = distinct.size() - MAX_NAMED;
    return distinct.stream()
        .limit(MAX_NAMED)
        .map(PathList::of)
        .collect(Collectors.joining(", ", "", more > 0 ? " and " + more + " more" : ""));
  }
}
