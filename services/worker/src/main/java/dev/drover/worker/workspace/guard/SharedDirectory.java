package dev.drover.worker.workspace.guard;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.Confinement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * A user's directory that a sandbox may write to.
 *
 * @param root its real path
 * @param hidden the real paths below it that the sandbox does not see, such as Drover's data
 */
record SharedDirectory(Path root, List<Path> hidden) {
  private static final int MAX_DIRECTORIES = 100_000;
  private static final int MAX_REPOSITORIES = 500;

  static SharedDirectory of(Path root, List<Path> hiddenAnywhere) {
    return new SharedDirectory(
        root,
        hiddenAnywhere.stream()
            .map(Confinement::real)
            .filter(path -> path.startsWith(root) && !path.equals(root))
            .toList());
  }

  /** No other path may be protected, as that would show it. */
  boolean contains(Path real) {
    return real.startsWith(root) && hidden.stream().noneMatch(real::startsWith);
  }

  /** Every {@code .git} and every bare repository, the shallowest first. No link is followed. */
  List<Path> findRepositories() {
    List<Path> found = new ArrayList<>();
    Deque<Path> waiting = new ArrayDeque<>(List.of(root));
    for (int seen = 0; seen < MAX_DIRECTORIES && !waiting.isEmpty(); seen++) {
      Path directory = waiting.remove();
      List<Path> children = Files.isReadable(directory) ? Disk.children(directory) : List.of();
      if (children.contains(directory.resolve("HEAD")) && isGitDirectory(directory)) {
        found.add(directory);
        if (!children.contains(directory.resolve(".git"))) {
          continue;
        }
      }
      for (Path child : children) {
        if (child.endsWith(".git")) {
          found.add(child);
        } else if (Files.isDirectory(child, NOFOLLOW_LINKS)
            && contains(child)
            && !child.endsWith("node_modules")
            && seen + waiting.size() < MAX_DIRECTORIES) {
          waiting.add(child);
        }
      }
    }
    if (found.size() > MAX_REPOSITORIES) {
      throw ErrorCode.SANDBOX_PATH_REFUSED.exception(
          "%s holds more than %d git repositories, and a sandbox cannot protect them all. Use a narrower workspace."
              .formatted(root, MAX_REPOSITORIES));
    }
    return found;
  }

  static boolean isGitDirectory(Path directory) {
    return Files.isRegularFile(directory.resolve("HEAD"))
        && Files.isDirectory(directory.resolve("objects"))
        && Files.isDirectory(directory.resolve("refs"));
  }
}
