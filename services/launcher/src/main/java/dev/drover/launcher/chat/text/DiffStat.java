package dev.drover.launcher.chat.text;

import dev.drover.model.Text;
import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.WorkspaceChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Lays out a list of changes: a line for each file, and their sum. */
public final class DiffStat {
  private static final int ALIGNED_CHARS = 60;

  private DiffStat() {}

  /** No changes give no lines, as with git. */
  public static List<String> linesOf(WorkspaceChanges changes) {
    List<ChangedFile> files = changes.files();
    if (files.isEmpty()) {
      return List.of();
    }
    int longest = files.stream().mapToInt(file -> nameOf(file).length()).max().orElseThrow();
    String layout = "%-8s  %-" + Math.min(longest, ALIGNED_CHARS) + "s  %s";
    List<String> lines = new ArrayList<>();
    for (ChangedFile file : files) {
      String status = file.status().name().toLowerCase(Locale.ROOT);
      lines.add(layout.formatted(status, nameOf(file), sizeOf(file)));
    }
    lines.add(
        "%d %s changed, +%d -%d"
            .formatted(
                files.size(),
                files.size() == 1 ? "file" : "files",
                files.stream().mapToLong(ChangedFile::added).sum(),
                files.stream().mapToLong(ChangedFile::removed).sum()));
    if (changes.more() > 0) {
      lines.add(changes.more() + " more are not listed. Name a directory to see them.");
    }
    return lines;
  }

  private static String nameOf(ChangedFile file) {
    return oneLine(file.oldPath() == null ? file.path() : file.oldPath() + " => " + file.path());
  }

  private static String sizeOf(ChangedFile file) {
    if (file.omitted() != null) {
      return "not compared, as " + oneLine(file.omitted());
    }
    return file.binary() ? "binary" : "+" + file.added() + " -" + file.removed();
  }

  private static String oneLine(String text) {
    return Text.printable(text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t"));
  }
}
