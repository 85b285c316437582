package dev.drover.launcher.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Where symbolic links lead, and whether one is on the way. */
final class Links {
  private static final int MAX_HOPS = 40;

  private Links() {}

  /** The real path, also of what does not exist yet, or what a link names in vain. */
  static Path followed(Path path) {
    return followed(path.toAbsolutePath(), MAX_HOPS);
  }

  private static Path followed(Path path, int hops) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      Path parent = path.getParent();
      if (parent == null) {
        return path;
      }
      Path named = followed(parent, hops).resolve(path.getFileName()).normalize();
      try {
        return hops == 0
            ? named
            : followed(named.resolveSibling(Files.readSymbolicLink(named)), hops - 1);
      } catch (IOException noLink) {
        return named;
      }
    }
  }

  /** The path, and then each directory above it. */
  static Stream<Path> upFrom(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent);
  }

  /** Whether the way to the file, with every link on it, touches anything inside {@code root}. */
  static boolean passesThrough(Path file, Path root) {
    Deque<Path> due = new ArrayDeque<>(List.of(file.toAbsolutePath()));
    for (int hops = 0; hops <= MAX_HOPS && !due.isEmpty(); hops++) {
      for (Path step : upFrom(due.remove()).toList()) {
        Path parent = step.getParent();
        Path place =
            parent == null ? step : followed(parent).resolve(step.getFileName()).normalize();
        if (place.startsWith(root) && !place.equals(root)) {
          return true;
        }
        targetOf(place).ifPresent(due::add);
      }
    }
    return !due.isEmpty();
  }

  private static Optional<Path> targetOf(Path link) {
    try {
      return Optional.of(link.resolveSibling(Files.readSymbolicLink(link)));
    } catch (IOException noLink) {
      return Optional.empty();
    }
  }

  /** The directories between the two, outermost first. */
  static List<Path> between(Path root, Path file) {
    if (!file.startsWith(root) || !file.normalize().equals(file) || file.equals(root)) {
      throw ErrorCode.CONFLICT.exception(
          "%s is not inside %s, so it is not written.".formatted(Names.of(file), Names.of(root)));
    }
    Deque<Path> parents = new ArrayDeque<>();
    for (Path up = file.getParent(); up != null && !up.equals(root); up = up.getParent()) {
      parents.addFirst(up);
    }
    return List.copyOf(parents);
  }

  /** The link or the file that stands where the file needs a directory. */
  static Optional<Path> obstacleTo(Path root, Path file) {
    return between(root, file).stream()
        .filter(parent -> Disk.attributes(parent).filter(found -> !found.isDirectory()).isPresent())
        .findFirst();
  }

  /** Makes the file's directories, and refuses to pass a link. */
  static void makeWayTo(Path root, Path file) throws IOException {
    for (Path parent : between(root, file)) {
      if (!Files.isDirectory(parent, NOFOLLOW_LINKS)) {
        Files.createDirectory(parent);
      }
    }
  }
}
