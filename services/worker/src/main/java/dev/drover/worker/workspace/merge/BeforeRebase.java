package dev.drover.worker.workspace.merge;

import dev.drover.worker.workspace.diff.CurrentBase;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A workspace as it was before a rebase. Each component is a commit.
 *
 * @param base where the work branched off
 * @param index what was staged, on top of {@code head}
 * @param files the files, on top of {@code index}
 */
record BeforeRebase(@Nullable String base, @Nullable String head, String index, String files) {
  static BeforeRebase of(Checkout checkout, @Nullable String base) {
    Optional<String> head = checkout.head();
    String index =
        checkout.commit(
            checkout.git.run("write-tree"),
            head.stream().toList(),
            checkout.message("Save the index before a rebase"),
            null);
    String files =
        checkout.commit(
            checkout.writeFiles(),
            List.of(index),
            checkout.message("Save the files before a rebase"),
            null);
    return new BeforeRebase(base, head.orElse(null), index, files);
  }

  /**
   * Puts HEAD at the last of the replayed commits, and stages the paths that were staged before.
   *
   * @param now the tree that the files are at
   */
  void continueAt(Checkout checkout, CommitReplayer.Replay replay, String now) {
    checkout.moveHead(replay.onto(), "drover rebase");
    // In git's own words, by which the current base tells the session's commits from others'.
    replay.made().forEach(commit -> checkout.moveHead(commit, "rebase (pick): drover rebase"));
    checkout.stageOnly(
        replay.tip(), now, pathsOf(checkout.changes(checkout.orEmptyTree(head), index))::contains);
  }

  /** The files that are not in the index, but would be by staging everything. */
  Set<String> untracked(Checkout checkout) {
    return pathsOf(checkout.changes(index, files, "--diff-filter=A"));
  }

  /**
   * Takes the workspace back. A file that neither this nor the rebase's result has stays: it is
   * newer, or was ignored before.
   *
   * @param rebased the tree that the rebase made
   * @param now the tree that the files are at
   */
  void restore(Checkout checkout, String rebased, String now) {
    Set<String> broughtIn = pathsOf(checkout.changes(files, rebased, "--diff-filter=A"));
    List<String> entries =
        checkout.changes(now, files).stream()
            .filter(change -> !change.mode().equals("000000") || broughtIn.contains(change.path()))
            .map(Checkout.Change::entry)
            .toList();
    checkout.switchFiles(now, checkout.edited(now, entries));
    checkout.moveHead(head, "drover rebase (abort)");
    checkout.stage(index);
    checkout.setRef(CurrentBase.REBASED_ONTO, base);
    checkout.setRef(RebaseRefs.CONFLICTED, null);
  }

  private static Set<String> pathsOf(List<Checkout.Change> changes) {
    return changes.stream().map(Checkout.Change::path).collect(Collectors.toSet());
  }
}
