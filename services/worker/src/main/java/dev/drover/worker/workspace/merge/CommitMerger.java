package dev.drover.worker.workspace.merge;

import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.PathList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Merges one commit into the workspace's files, and moves HEAD so that it builds on that commit.
 * The files change first, so a merge that is cut short loses nothing, and can be made again.
 */
final class CommitMerger {
  private final Checkout checkout;
  private final Git git;
  private final String branch;
  private final String tip;

  /** {@code tip} is that of origin's {@code branch}. */
  CommitMerger(Checkout checkout, String branch, String tip) {
    this.checkout = checkout;
    this.git = checkout.git;
    this.branch = branch;
    this.tip = tip;
  }

  /**
   * For a branch that has only grown. Returns whether the files lacked any of it.
   *
   * @param published a commit of the session's below the tip, which HEAD may lack
   */
  boolean merge(Optional<String> published) {
    if (checkout.hasInHead(tip)) {
      return false;
    }
    Optional<String> head = checkout.head();
    boolean hasNoOwnCommits = head.filter(own -> !git.isAncestor(own, tip)).isEmpty();
    String work = commitFiles(Stream.concat(published.stream(), head.stream()).toList());
    if (git.isAncestor(tip, work)) {
      checkout.stage(work);
      checkout.moveHead(hasNoOwnCommits ? tip : work);
      return false;
    }
    List<String> bases =
        git.ask("merge-base", "--all", work, tip)
            .orElseThrow(
                () ->
                    ErrorCode.CONFLICT.exception(
                        "Origin's branch '%s' shares no history with the session, so it cannot be merged."
                            .formatted(branch)))
            .lines()
            .toList();
    String message = checkout.message("Merge origin/" + branch);
    if (!mergeFiles(bases, work)) {
      checkout.moveHead(work);
      checkout.setPending(new Checkout.Pending(tip, message));
    } else if (hasNoOwnCommits) {
      checkout.moveHead(tip);
    } else {
      checkout.moveHead(checkout.commit(git.run("write-tree"), List.of(work, tip), message, null));
    }
    return true;
  }

  /**
   * For a branch that was rewritten: HEAD goes to the tip, and what the session has changed since
   * {@code agreedTree} is left on top, uncommitted.
   *
   * @param mergedBase a commit of the target that the session has merged, and has yet to publish
   */
  void moveOnto(String agreedTree, Optional<String> mergedBase) {
    String work = commitFiles(checkout.head().stream().toList());
    boolean isClean = mergeFiles(List.of(agreedTree), work);
    // By way of the work as it was, which the reflog then keeps.
    checkout.moveHead(work);
    checkout.moveHead(tip);
    String message = checkout.message("Carry work over to the rewritten origin/" + branch);
    if (!isClean) {
      checkout.setPending(new Checkout.Pending(mergedBase.orElse(tip), message));
    } else if (mergedBase.isPresent()) {
      checkout.moveHead(
          checkout.commit(git.run("write-tree"), List.of(tip, mergedBase.get()), message, null));
    }
  }

  private String commitFiles(List<String> parents) {
    String message = checkout.message("Save the work before merging origin/" + branch);
    return checkout.commit(checkout.writeFiles(), parents, message, null);
  }

  private boolean mergeFiles(List<String> bases, String work) {
    FileMerger files = new FileMerger(checkout, "origin/" + branch, tip);
    List<String> moved = files.movedSubmodules(bases.get(0), work);
    if (!moved.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "Origin's branch '%s' moves the submodule %s, and Drover does not fetch submodules for a merge. Start a new session from that branch."
              .formatted(branch, PathList.of(moved)));
    }
    return files.merge(bases, work);
  }
}
