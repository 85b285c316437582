package dev.drover.platform.checkpoint;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a workspace began from.
 *
 * @param commit absent in a repository that had none
 * @param target the short name of the branch that the work is meant for
 * @param stored the id of a clone's stored base; absent if the user's repository has the objects
 * @param submodules those that were checked out with it, outermost first
 */
public record Base(
    @Nullable String commit,
    @Nullable String target,
    @Nullable String stored,
    List<Checkout> submodules) {
  /** A commit whose files were put at {@code path}. Both paths start at the workspace. */
  public record Checkout(String path, String commit, String gitDirectory) {}

  /** A base of which only the commit is known. */
  public static Base at(@Nullable String commit) {
    return new Base(commit, null, null, List.of());
  }

  public Base withoutStored() {
    return new Base(commit, target, null, submodules);
  }

  /** The workspace's own, and then the submodules'. */
  public List<Checkout> checkouts() {
    return Stream.concat(
            Stream.ofNullable(commit).map(root -> new Checkout("", root, ".git")),
            submodules.stream())
        .toList();
  }
}
