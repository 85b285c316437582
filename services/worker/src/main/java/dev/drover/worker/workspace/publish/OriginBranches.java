package dev.drover.worker.workspace.publish;

import com.google.common.collect.Lists;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remotes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Origin's branches, as one workspace reaches them. A fetch goes where a push would, with the same
 * login, and the workspace gets only objects and a remote-tracking ref.
 */
public final class OriginBranches {
  private static final String REFLOG_MESSAGE = "drover fetch";

  /**
   * A commit that the session has put on a branch.
   *
   * @param head the workspace's HEAD at that time
   */
  public record Published(String commit, @Nullable String head) {}

  private final LocalCopy copy;
  private final LocalCopy.Metadata metadata;
  private final Git workspace;
  private final BranchHome home;
  private final OriginRemote origin;
  private final PublishedCommits published;

  public OriginBranches(PreparedCopy prepared, AllowedDirectories roots, Remotes remotes) {
    this.copy = prepared.copy();
    this.metadata = prepared.metadata();
    this.workspace = prepared.git();
    this.home = BranchHome.of(workspace, metadata, roots);
    this.origin = new OriginRemote(home.git(), metadata, remotes, copy, prepared.commands());
    this.published = new PublishedCommits(prepared.store(), copy.session);
  }

  public static String trackingRefOf(String branch) {
    return "refs/remotes/origin/" + branch;
  }

  /** With no login. Empty if the repository has no origin. */
  public Optional<String> url() {
    return origin.publicUrl();
  }

  /** The branch's tip, which the workspace then has and tracks. Empty if origin lacks it. */
  public Optional<String> fetch(String branch) {
    String ref = "refs/heads/" + branch;
    if (workspace.ask("check-ref-format", ref).isEmpty() || branch.equals("HEAD")) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "'" + branch + "' is no name that git takes for a branch.");
    }
    Optional<String> tip = origin.fetchOrFail(ref);
    tip.ifPresent(commit -> track(trackingRefOf(branch), commit));
    return tip;
  }

  /** The tag's commit, which the workspace then has. Empty if origin lacks it. Only for a clone. */
  public Optional<String> fetchTag(String tag) {
    return origin.fetchOrFail("refs/tags/" + tag);
  }

  /** On any branch. */
  public Optional<Published> lastPublished() {
    return published.latest().map(entry -> new Published(entry.commit(), entry.head()));
  }

  /** Newest first. */
  public List<Published> publishedOn(String branch) {
    return Lists.reverse(published.on(branch)).stream()
        .map(entry -> new Published(entry.commit(), entry.head()))
        .toList();
  }

  /** Refuses if the branch that publishing made could not follow a rewrite of origin's. */
  public void checkMayMove(String branch, Set<String> earlierTips) {
    if (movable(branch, earlierTips).isPresent() && isCheckedOutByOthers(branch)) {
      throw ErrorCode.CONFLICT.exception(
          "Origin's branch '%s' was rewritten, but your repository has the old one checked out. Switch to another branch there."
              .formatted(branch));
    }
  }

  /**
   * Moves the branch that publishing made to origin's tip, so that the next commit builds on
   * nothing that origin has dropped. A branch with anyone else's unpushed work stays.
   *
   * @param earlierTips where this may have put it before
   */
  public void moveLocal(String branch, String tip, Set<String> earlierTips) {
    movable(branch, earlierTips)
        .filter(local -> !local.equals(tip) && !isCheckedOutByOthers(branch))
        .ifPresent(
            local ->
                home.git()
                    .run("update-ref", "-m", REFLOG_MESSAGE, "refs/heads/" + branch, tip, local));
  }

  /** A branch that the agent has checked out moves with HEAD. */
  private Optional<String> movable(String branch, Set<String> earlierTips) {
    if (!home.isSeparate() && workspace.branch().equals(Optional.of(branch))) {
      return Optional.empty();
    }
    return home.git()
        .commitOf("refs/heads/" + branch)
        .filter(
            local ->
                earlierTips.contains(local)
                    || publishedOn(branch).stream().anyMatch(own -> own.commit().equals(local)));
  }

  private boolean isCheckedOutByOthers(String branch) {
    return home.isCheckedOutByOthers("refs/heads/" + branch, copy.session);
  }

  private void track(String ref, String tip) {
    if (home.isSeparate()) {
      home.git().run("update-ref", "-m", REFLOG_MESSAGE, ref, tip);
      new ObjectTransfer(workspace, home.git())
          .receive(
              tip,
              Stream.concat(Stream.ofNullable(metadata.base()), workspace.commitOf(ref).stream())
                  .toList(),
              copy);
    }
    workspace.run("update-ref", "-m", REFLOG_MESSAGE, ref, tip);
  }
}
