package dev.drover.worker.workspace.worktree;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An entry of a repository's {@code git worktree list}.
 *
 * @param directory its HEAD, index and so on, under the repository's {@code worktrees}
 * @param checkout its files, which may be gone
 */
record WorktreeLink(Path directory, Path checkout) {
  /** All that a repository lists, but for its main checkout. */
  static List<WorktreeLink> allIn(Path common) {
    Path worktrees = common.resolve("worktrees");
    return !Files.isDirectory(worktrees, NOFOLLOW_LINKS)
        ? List.of()
        : Disk.children(worktrees).stream()
            .filter(directory -> Files.isDirectory(directory, NOFOLLOW_LINKS))
            .flatMap(
                directory ->
                    GitFiles.pointerIn(directory.resolve("gitdir"))
                        .map(Path::getParent)
                        .map(checkout -> new WorktreeLink(directory, checkout))
                        .stream())
            .toList();
  }

  /** What the checkout's {@code .git} file claims. Empty if that is no linked worktree. */
  static Optional<WorktreeLink> of(Path checkout) {
    return GitFiles.pointerIn(checkout.resolve(".git"))
        .filter(directory -> Files.isRegularFile(directory.resolve("commondir")))
        .map(UserRepository::realPathOf)
        .filter(directory -> directory.getNameCount() > 2)
        .filter(directory -> requireNonNull(directory.getParent()).endsWith("worktrees"))
        .map(directory -> new WorktreeLink(directory, UserRepository.realPathOf(checkout)));
  }

  /** The git directory that it shares with the repository's other checkouts. */
  Path common() {
    return requireNonNull(requireNonNull(directory.getParent()).getParent());
  }

  /** The path of {@link #directory} within the common one. */
  String name() {
    return FileNames.of(common().relativize(directory));
  }

  /** This one, and then the repository's worktrees that lie within its checkout. */
  List<WorktreeLink> withThoseInside() {
    return Stream.concat(
            Stream.of(this),
            allIn(common()).stream()
                .filter(other -> other.checkout.startsWith(checkout))
                .filter(other -> !other.checkout.equals(checkout)))
        .toList();
  }

  /** As it is when the checkout is a copy of another. */
  boolean isListedForAnotherCheckout() {
    return GitFiles.pointerIn(directory.resolve("gitdir"))
        .filter(listed -> Files.exists(listed) && !listed.equals(checkout.resolve(".git")))
        .isPresent();
  }

  /** Takes each worktree at or under {@code place} off the list. The place need not exist. */
  static void removeAllUnder(Path place, Path common) {
    Path real =
        UserRepository.realPathOf(requireNonNull(place.getParent())).resolve(place.getFileName());
    allIn(common).stream()
        .filter(link -> link.checkout.startsWith(real))
        .forEach(link -> remove(link.directory));
  }

  /** Takes a worktree off the list, as {@code git worktree prune} would. Its files stay. */
  static void remove(Path directory) {
    // Without this file, a git that is listing the worktrees passes over the rest.
    Disk.delete(directory.resolve("gitdir"));
    Disk.delete(directory);
  }
}
