package dev.drover.worker.workspace.checkpoint;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Carries what git ignores, such as {@code node_modules} or a {@code .env}, across a rewind of the
 * files. No checkpoint holds those, so they wait beside the workspace while it is replaced. Each
 * step can be repeated after a crash.
 */
public final class IgnoredFiles {
  private final LocalCopy copy;
  private final CommandRunner commands;
  private final Path list;

  public IgnoredFiles(LocalCopy copy, CommandRunner commands) {
    this.copy = copy;
    this.commands = commands;
    this.list = copy.setAside().resolve("paths");
  }

  public void setAside(LocalCopy.Metadata metadata) {
    Set<String> ignored = ignoredIn(metadata);
    if (!ignored.isEmpty()) {
      Disk.privateDirectory(copy.setAside());
      Set<String> all = new TreeSet<>(ignored);
      all.addAll(listed());
      Disk.writeAtomically(list, FileNames.join(all), false);
      ignored.forEach(this::takeOut);
    }
  }

  /**
   * One that would now be a change, or whose place is gone or taken, goes on waiting for a later
   * rewind.
   */
  public void bringBack(LocalCopy.Metadata metadata) {
    List<String> listed = listed();
    for (String path : listed) {
      Path place = placeOf(path);
      if (Files.exists(waiting(path), NOFOLLOW_LINKS) && isFree(place)) {
        move(waiting(path), place);
      }
    }
    if (!listed.isEmpty()) {
      Set<String> ignored = ignoredIn(metadata);
      listed.stream()
          .filter(path -> !ignored.contains(path) && !Files.exists(waiting(path), NOFOLLOW_LINKS))
          .filter(path -> Files.exists(placeOf(path), NOFOLLOW_LINKS))
          .forEach(this::takeOut);
      List<String> left =
          listed.stream().filter(path -> Files.exists(waiting(path), NOFOLLOW_LINKS)).toList();
      Disk.writeAtomically(list, FileNames.join(left), false);
    }
  }

  /** A checkpoint of scratch holds ignored files too. */
  private Set<String> ignoredIn(LocalCopy.Metadata metadata) {
    if (metadata.originOrBase() == null || !Files.isDirectory(copy.work())) {
      return Set.of();
    }
    FileTree tree = new FileTree(copy.work(), "", FileTree.Scope.NOT_IGNORED);
    tree.scan(copy.git(metadata, commands), path -> false, Map.of());
    return tree.ignored();
  }

  private void takeOut(String path) {
    Disk.delete(waiting(path));
    move(placeOf(path), waiting(path));
  }

  /** Nothing is ever moved through a link. */
  private boolean isFree(Path place) {
    return Stream.iterate(place.getParent(), parent -> !copy.work().equals(parent), Path::getParent)
            .allMatch(parent -> Files.isDirectory(parent, NOFOLLOW_LINKS))
        && !Files.exists(place, NOFOLLOW_LINKS);
  }

  private List<String> listed() {
    return Files.exists(list) ? FileNames.split(Disk.read(list)) : List.of();
  }

  private Path placeOf(String path) {
    return CheckpointRestorer.inside(copy.work(), path);
  }

  private Path waiting(String path) {
    return copy.setAside().resolve(Ids.digest(path));
  }

  private static void move(Path from, Path to) {
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Disk.failure("move", from, e);
    }
  }
}
