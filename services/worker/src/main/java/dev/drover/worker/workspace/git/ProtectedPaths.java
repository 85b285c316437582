package dev.drover.worker.workspace.git;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a sandbox must not change, or not see, below a directory that it may write to.
 *
 * @param replaced for a file, another that the sandbox reads in its place
 */
public record ProtectedPaths(List<Path> readable, List<Path> hidden, Map<Path, Path> replaced) {
  public static final ProtectedPaths NONE = new ProtectedPaths(List.of(), List.of(), Map.of());

  /**
   * Blocks. Changes when one of the paths is made anew from outside, as {@code git config} does
   * with its file. The kernel then drops the mount on that path in every running sandbox.
   */
  String identity() {
    return Ids.digest(
        Stream.of(readable, hidden, replaced.keySet())
            .flatMap(paths -> paths.stream().sorted())
            .map(path -> path + Disk.attributes(path).map(ProtectedPaths::versionOf).orElse(""))
            .toArray(String[]::new));
  }

  /** A new file can get the inode of a deleted one. */
  private static String versionOf(BasicFileAttributes found) {
    return " " + found.fileKey() + (found.isDirectory() ? "" : " " + found.lastModifiedTime());
  }
}
