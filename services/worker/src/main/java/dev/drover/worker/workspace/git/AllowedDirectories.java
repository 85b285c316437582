package dev.drover.worker.workspace.git;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The directories of this machine that sessions may use. */
public final class AllowedDirectories {
  private final String worker;
  private final List<Path> roots;
  private final Predicate<Path> isPrivate;

  public AllowedDirectories(String worker, List<Path> roots) {
    this(worker, roots, path -> false);
  }

  private AllowedDirectories(String worker, List<Path> roots, Predicate<Path> isPrivate) {
    this.isPrivate = isPrivate;
    this.worker = worker;
    this.roots = roots;
  }

  /**
   * For the session that runs these commands. In a sandbox, it gets nothing out of Drover's own
   * data.
   */
  public AllowedDirectories of(CommandRunner commands) {
    return new AllowedDirectories(worker, roots, commands::isPrivate);
  }

  /** With links followed, so that none can lead out of a root. */
  public Path resolve(String path) {
    Path directory =
        realDirectory(path)
            .orElseThrow(
                () ->
                    ErrorCode.DIRECTORY_NOT_FOUND.exception(
                        "The directory %s does not exist on worker %s. Check the path, or use a scratch workspace."
                            .formatted(path, worker)));
    if (!allows(directory)) {
      throw ErrorCode.DIRECTORY_NOT_ALLOWED.exception(
          "The directory %s is outside the roots of worker %s. Add it to workspaces.roots."
              .formatted(path, worker));
    }
    checkNotPrivate(directory);
    return directory;
  }

  /** Drover's data holds what other people's credentials have fetched. */
  void checkNotPrivate(Path path) {
    if (isPrivate.test(path)) {
      throw ErrorCode.DIRECTORY_NOT_ALLOWED.exception(
          "A session in a sandbox may not use %s, which is among the sessions' files on worker %s. To go on from a session's work, fork it."
              .formatted(path, worker));
    }
  }

  public boolean has(String path) {
    return realDirectory(path).filter(this::allows).filter(isPrivate.negate()).isPresent();
  }

  /** Whether no roots are set. */
  boolean allowsAny() {
    return roots.isEmpty();
  }

  private boolean allows(Path real) {
    return allowsAny()
        || roots.stream()
            .flatMap(root -> realDirectory(root.toString()).stream())
            .anyMatch(real::startsWith);
  }

  private static Optional<Path> realDirectory(String path) {
    try {
      return Optional.of(CommandWords.path(path, Path.of("/")).toRealPath())
          .filter(Files::isDirectory);
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }
}
