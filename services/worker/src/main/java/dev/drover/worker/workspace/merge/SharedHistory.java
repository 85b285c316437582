package dev.drover.worker.workspace.merge;

import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Base;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.publish.LastPush;
import dev.drover.worker.workspace.publish.OriginBranches;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Works out what the workspace and origin's branch already have in common. HEAD alone does not
 * tell, as publishing leaves it behind, and as people rewrite the branch.
 */
final class SharedHistory {
  /**
   * The branch as it was when the workspace last had all of it.
   *
   * @param commit which the workspace may no longer have
   * @param tree names its files
   * @param head the workspace's HEAD at that time
   */
  record Agreed(String commit, String tree, @Nullable String head) {
    static Agreed at(String commit) {
      return new Agreed(commit, commit + "^{tree}", commit);
    }
  }

  private final PreparedCopy workspace;
  private final Checkout checkout;
  private final MergeLog log;
  private final String branch;
  private final LastPush lastPush;
  private final Optional<LastPush.Pushed> pushed;

  private SharedHistory(PreparedCopy workspace, Checkout checkout, MergeLog log, String branch) {
    this.workspace = workspace;
    this.checkout = checkout;
    this.log = log;
    this.branch = branch;
    this.lastPush = new LastPush(workspace, branch);
    this.pushed = lastPush.read();
  }

  static SharedHistory read(
      PreparedCopy workspace, Checkout checkout, MergeLog log, String branch) {
    return new SharedHistory(workspace, checkout, log, branch);
  }

  @Nullable String lastPushed() {
    return pushed.map(LastPush.Pushed::commit).orElse(null);
  }

  /** What the branch was, if {@code tip} has dropped some of that and the workspace has not. */
  Optional<Agreed> rewrittenBy(String tip) {
    Optional<Agreed> rewritten =
        lastAgreed()
            .filter(agreed -> !checkout.git.isAncestor(agreed.commit(), tip))
            .filter(agreed -> !agentHasFollowed(agreed, tip));
    if (rewritten.filter(agreed -> agreed.commit().equals(lastPushed())).isPresent()) {
      lastPush.bringTree();
    }
    return rewritten;
  }

  /** The newest of the session's publications that {@code tip} builds on. */
  Optional<String> publishedIn(String tip, List<OriginBranches.Published> newestFirst) {
    return newestFirst.stream()
        .filter(own -> checkout.git.isAncestor(own.commit(), tip) && filesDescendFrom(own.head()))
        .map(OriginBranches.Published::commit)
        .findFirst();
  }

  /** The later of the last push and the last merge, or else where the session began. */
  private Optional<Agreed> lastAgreed() {
    Optional<MergeLog.Tip> merged =
        log.tipsOf(branch).stream()
            .filter(tip -> checkout.hasInHead(tip.commit()))
            .filter(tip -> tip.replaced() == null || !checkout.hasInHead(tip.replaced()))
            .findFirst();
    Base start = workspace.metadata().origin();
    return pushed
        .filter(push -> merged.filter(tip -> push.commit().equals(tip.afterPush())).isEmpty())
        .filter(push -> filesDescendFrom(push.head()))
        .map(push -> new Agreed(push.commit(), push.tree(), push.head()))
        .or(() -> merged.map(tip -> Agreed.at(tip.commit())))
        .or(
            () ->
                Optional.ofNullable(start)
                    // A worktree may have begun at commits that origin has never had.
                    .filter(base -> workspace.metadata().workspace().kind() == Workspace.Kind.CLONE)
                    .filter(base -> branch.equals(base.target()))
                    .map(Base::commit)
                    .map(Agreed::at));
  }

  /** An agent that can fetch may have reset or rebased onto the new history itself. */
  private boolean agentHasFollowed(Agreed agreed, String tip) {
    return checkout.hasInHead(tip)
        && !checkout.hasInHead(agreed.commit())
        && agreed.head() != null
        && !checkout.git.isAncestor(tip, agreed.head())
        && !checkout.git.isAncestor(tip, agreed.commit());
  }

  /**
   * Whether the files still have all that was merged up to that HEAD. If a merge was lost or
   * undone, its commits must come in again, and not count as work that the agent has reverted.
   */
  private boolean filesDescendFrom(@Nullable String earlierHead) {
    if (earlierHead == null || log.tips().isEmpty()) {
      return true;
    }
    Set<String> merged = log.tips().stream().map(MergeLog.Tip::commit).collect(Collectors.toSet());
    return checkout
        .git
        .ask("rev-list", earlierHead, "^HEAD", "--")
        .filter(lost -> lost.lines().noneMatch(merged::contains))
        .isPresent();
  }
}
