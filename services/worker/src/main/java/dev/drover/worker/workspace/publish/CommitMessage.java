package dev.drover.worker.workspace.publish;

import dev.drover.model.Text;
import dev.drover.worker.workspace.git.Git;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The message of a published commit, when the user gives none. */
public final class CommitMessage {
  private static final int MAX_SUBJECT_CHARS = 200;
  private static final int MAX_LISTED_FILES = 30;

  private CommitMessage() {}

  /** The title, or else a summary, and then what the tree changes, one file a line. */
  public static String describing(Git git, String parent, String tree, @Nullable String title) {
    // Git quotes a name that holds a tab or a line end.
    List<String> changes =
        git.with("GIT_CONFIG_PARAMETERS", "'core.quotePath=false'")
            .run("diff-tree", "-r", "-M", "--name-status", "--ignore-submodules=none", parent, tree)
            .lines()
            .map(CommitMessage::inWords)
            .toList();
    if (title != null && !title.isBlank()) {
      return (Text.oneLine(title, MAX_SUBJECT_CHARS) + "\n\n" + listOf(changes)).strip();
    }
    return switch (changes.size()) {
      case 0 -> "Merge the session's commits";
      case 1 -> changes.get(0);
      default -> "Change " + changes.size() + " files\n\n" + listOf(changes);
    };
  }

  private static String listOf(List<String> changes) {
    int more = changes.size() - MAX_LISTED_FILES;
    return changes.stream()
        .limit(MAX_LISTED_FILES)
        .collect(Collectors.joining("\n", "", more > 0 ? "\nand " + more + " more" : ""));
  }

  private static String inWords(String nameStatus) {
    String[] fields = nameStatus.split("\t", -1);
    return switch (fields[0].charAt(0)) {
      case 'A' -> "Add " + fields[1];
      case 'D' -> "Delete " + fields[1];
      case 'R' -> "Rename " + fields[1] + " to " + fields[2];
      default -> "Change " + fields[1];
    };
  }
}
