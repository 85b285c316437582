package dev.drover.worker.workspace.guard;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.ProtectedPaths;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Gathers the {@link ProtectedPaths} of a shared directory. A path outside it is passed over. */
final class PathRules {
  private final SharedDirectory shared;
  private final Path replacements;
  private final Set<Path> readable = new TreeSet<>();
  private final Set<Path> hidden = new TreeSet<>();
  private final Map<Path, Path> replaced = new TreeMap<>();

  /** {@code replacements} is a directory that no sandbox sees. */
  PathRules(SharedDirectory shared, Path replacements) {
    this.shared = shared;
    this.replacements = replacements;
  }

  ProtectedPaths result() {
    return new ProtectedPaths(List.copyOf(readable), List.copyOf(hidden), Map.copyOf(replaced));
  }

  boolean isVisible(Path real) {
    return shared.contains(real) && depthIn(hidden, real) <= depthIn(readable, real);
  }

  boolean isWritable(Path real) {
    return isVisible(real) && depthIn(readable, real) < 0 && !replaced.containsKey(real);
  }

  /** The real path. Throws if the agent could lead the path elsewhere. */
  Path fixed(Path path) {
    Path real = requireNonNull(path.getRoot());
    for (Path name : path) {
      Path next = real.resolve(name).normalize();
      if (Files.isSymbolicLink(next) && isWritable(next)) {
        throw ErrorCode.SANDBOX_PATH_REFUSED.exception(
            "Git finds its hooks or settings through the symbolic link %s, which an agent in a sandbox could replace. Name the link's target instead, or use a worktree."
                .formatted(next));
      }
      real = Confinement.real(next);
    }
    return real;
  }

  void freeze(Path real) {
    if (real.equals(shared.root())) {
      throw ErrorCode.SANDBOX_PATH_REFUSED.exception(
          "Git takes its hooks from %s itself, so a sandbox cannot protect them. Change core.hooksPath, or use a worktree."
              .formatted(real));
    }
    if (isWritable(real) && Files.exists(real)) {
      readable.add(real);
    }
  }

  /** Also below what is hidden. */
  void show(Path real) {
    if (shared.contains(real)) {
      readable.add(real);
    }
  }

  /** Of a file, the sandbox gets an empty one. */
  void hide(Path real) {
    if (isVisible(real) && Files.isDirectory(real) && !real.equals(shared.root())) {
      readable.remove(real);
      hidden.add(real);
    } else {
      replace(real, "");
    }
  }

  /** The first replacement of a file holds. */
  void replace(Path real, String text) {
    if (isVisible(real) && Files.isRegularFile(real) && !replaced.containsKey(real)) {
      // Named by its content, since writing it again would take it from a running sandbox.
      Path replacement = replacements.resolve(Ids.digest(text));
      if (!Files.exists(replacement)) {
        Disk.writeAtomically(replacement, FileNames.encode(text), false);
      }
      replaced.put(real, replacement);
    }
  }

  private static int depthIn(Set<Path> rules, Path real) {
    return Stream.iterate(real, Objects::nonNull, Path::getParent)
        .filter(rules::contains)
        .mapToInt(Path::getNameCount)
        .findFirst()
        .orElse(-1);
  }
}
