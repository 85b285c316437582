package dev.drover.worker.workspace.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.platform.diff.Difference;
import dev.drover.platform.diff.GitRunner;
import dev.drover.platform.diff.PrivateIndex;
import dev.drover.platform.diff.Selection;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Lists large, new files without reading them. A list needs such a file's id only to see that it
 * has moved, and it cannot have moved if the base has lost no file of its size.
 */
final class UnreadFiles {
  private UnreadFiles() {}

  /**
   * Gives the index a stand-in for each file that need not be read, and returns those files.
   *
   * @param differences from the base to the index
   */
  static Set<String> enter(
      PrivateIndex index, Path top, List<String> large, List<Difference> differences) {
    Set<String> lostSizes = lostSizes(index.git(), differences);
    Map<String, Version> standIns = new TreeMap<>();
    for (String path : large) {
      attributesOf(FileNames.resolve(top, path))
          .filter(file -> !lostSizes.contains(String.valueOf(file.size())))
          // Whether an executable bit counts is for git to say.
          .filter(file -> !file.permissions().contains(PosixFilePermission.OWNER_EXECUTE))
          .map(
              file ->
                  Selection.standInFor(path + " " + file.size() + " " + file.lastModifiedTime()))
          .map(
              standIn ->
                  FileNames.decode(index.git().run(standIn, "hash-object", "-w", "--stdin"))
                      .strip())
          .ifPresent(id -> standIns.put(path, new Version(Version.FILE, id)));
    }
    index.put(standIns);
    return standIns.keySet();
  }

  private static Set<String> lostSizes(GitRunner git, List<Difference> differences) {
    String ids =
        differences.stream()
            .filter(each -> each.to() == null)
            .map(each -> requireNonNull(each.from()).id() + "\n")
            .collect(Collectors.joining());
    return FileNames.decode(git.run(ids.getBytes(UTF_8), "cat-file", "--batch-check=%(objectsize)"))
        .lines()
        .collect(Collectors.toSet());
  }

  private static Optional<PosixFileAttributes> attributesOf(Path file) {
    try {
      return Optional.of(
          Files.readAttributes(file, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS));
    } catch (IOException deletedMeanwhile) {
      return Optional.empty();
    }
  }
}
