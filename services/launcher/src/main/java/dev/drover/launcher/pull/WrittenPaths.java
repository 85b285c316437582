package dev.drover.launcher.pull;

import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Where the pulls of all sessions have written in one worktree. Such a file can outlast its place
 * in every tree that a later pull compares, as when the session comes to ignore it.
 */
final class WrittenPaths {
  private final Path unapprovedFile;
  private final Path linksFile;

  WrittenPaths(Checkout checkout) {
    Path directory = checkout.gitDirectory().resolve("drover");
    this.unapprovedFile = directory.resolve("unapproved");
    this.linksFile = directory.resolve("links");
  }

  /** Not only settings, since a later link can make a setting of any file. */
  Set<String> unapproved() {
    return read(unapprovedFile);
  }

  /** Approved or not. */
  Set<String> links() {
    return read(linksFile);
  }

  /** Comes before the files are written. What is as in {@code own} needs no approval. */
  void add(Map<String, Version> writes, Tree own) {
    Set<String> unapproved = unapproved();
    Set<String> links = links();
    writes.forEach(
        (path, version) -> {
          if (!version.equals(own.at(path))) {
            unapproved.add(path);
          }
          if (version.mode().equals(Version.LINK)) {
            links.add(path);
          }
        });
    write(unapprovedFile, unapproved);
    write(linksFile, links);
  }

  void approve(Set<String> paths) {
    Set<String> unapproved = unapproved();
    unapproved.removeAll(paths);
    write(unapprovedFile, unapproved);
  }

  private static Set<String> read(Path file) {
    return Files.exists(file) ? new TreeSet<>(FileNames.split(Disk.read(file))) : new TreeSet<>();
  }

  private static void write(Path file, Set<String> paths) {
    if (!paths.equals(read(file))) {
      Disk.writeAtomically(file, FileNames.join(paths), false);
    }
  }
}
