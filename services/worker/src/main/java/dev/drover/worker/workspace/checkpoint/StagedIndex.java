package dev.drover.worker.workspace.checkpoint;

import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Saves the index of the workspace's own repository as its difference from the base commit. The
 * file itself has a line for every tracked path, and would be the largest part of most checkpoints.
 */
public final class StagedIndex {
  public static final String PATH = ".git/index";

  /** {@code git add -N} shows as an empty blob, under SHA-1 and under SHA-256. */
  private static final Pattern MAY_BE_INTENT =
      Pattern.compile(":\\S+ \\S+ \\S+ (e69de29bb2d1d643|473a0f4c3be8a936).*");

  private StagedIndex() {}

  /**
   * The input to {@code git update-index -z --index-info}. Empty if the index holds more than that
   * can say, such as a conflict or a flag.
   */
  static Optional<byte[]> since(String base, Repository repository, Git git) {
    return repository
        .fields(git, "ls-files", "-z", "-v", "--cached", "--resolve-undo")
        .filter(lines -> lines.stream().allMatch(line -> line.startsWith("H ")))
        .flatMap(
            plain ->
                repository.fields(
                    git,
                    "diff-index",
                    "--cached",
                    "-z",
                    "--no-renames",
                    "--no-abbrev",
                    "--ignore-submodules=none",
                    base,
                    "--"))
        .filter(fields -> fields.stream().noneMatch(MAY_BE_INTENT.asMatchPredicate()))
        .map(
            fields -> {
              List<String> lines = new ArrayList<>();
              for (int i = 0; i < fields.size(); i += 2) {
                // The old and the new mode, the old and the new id, and a letter.
                String[] change = fields.get(i).split(" ", -1);
                lines.add(change[1] + " " + change[3] + "\t" + fields.get(i + 1));
              }
              // Removals have the mode 0, and so come first and make room.
              return FileNames.join(lines.stream().sorted().toList());
            });
  }
}
