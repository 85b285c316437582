package dev.drover.worker.workspace.publish;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.workspace.git.Git;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a session's next commit on a branch builds on, or refuses the branch. A branch loses
 * commits only to {@code replace}, and then only those that this session published.
 */
final class BranchRules {
  /**
   * Where the branch points.
   *
   * @param tracked origin's branch, as it was last fetched
   * @param remote origin's branch now, if there is to be a push
   * @param checkedOut the local branch is the one that the agent works on
   */
  record Tips(
      @Nullable String local,
      @Nullable String tracked,
      @Nullable String remote,
      boolean checkedOut) {
    /** The tip that the repository knows without asking origin. */
    @Nullable String known() {
      return local != null ? local : tracked;
    }

    /** Those that someone other than the agent may have set. */
    Stream<String> notCheckedOut() {
      return Stream.of(checkedOut ? null : local, tracked, remote).filter(Objects::nonNull);
    }
  }

  private final Git git;
  private final String branch;
  private final SessionHistory history;
  private final List<PublishedCommits.Entry> published;

  /** {@code git} runs where the branch is, and has every commit of the history and of the tips. */
  BranchRules(
      Git git, String branch, SessionHistory history, List<PublishedCommits.Entry> published) {
    this.git = git;
    this.branch = branch;
    this.history = history;
    this.published = published;
  }

  /** The parents of a commit that only adds to the branch. */
  List<String> parentsToAdd(Tips tips) {
    checkNotTaken(tips);
    List<String> own = ownAmong(tips);
    // A restore may have brought back a local branch that is older than origin's.
    Optional<String> latest =
        own.stream().max(Comparator.comparingInt(this::rankOf)).filter(tip -> !isInHead(tip));
    boolean remoteIsLeftBehind =
        Stream.ofNullable(tips.remote())
            .filter(own::contains)
            .anyMatch(
                tip -> !isInHead(tip) && latest.filter(to -> git.isAncestor(tip, to)).isEmpty());
    if (remoteIsLeftBehind || latest.filter(this::isRewritten).isPresent()) {
      throw ErrorCode.CONFLICT.exception(
          "The session's history no longer builds on what it published to '%s', as after a rebase or an amend. Publish with 'replace' (--replace), or choose another name."
              .formatted(branch));
    }
    List<String> parents =
        Stream.concat(
                latest.stream(),
                Stream.ofNullable(history.head())
                    .filter(head -> latest.filter(tip -> git.isAncestor(head, tip)).isEmpty()))
            .toList();
    String remote = tips.remote();
    if (remote != null && parents.stream().noneMatch(parent -> git.isAncestor(remote, parent))) {
      throw movedByOthers(remote);
    }
    return parents;
  }

  /** The parents of a commit that takes the place of the session's earlier ones. */
  List<String> parentsToReplace(Tips tips) {
    String remote = tips.remote();
    if (remote != null && !isOwn(remote) && !isInHead(remote)) {
      throw movedByOthers(remote);
    }
    checkNotTaken(tips);
    ownAmong(tips).stream().filter(tip -> !isInHead(tip)).forEach(this::checkForeignWorkIsKept);
    return Stream.ofNullable(history.head()).toList();
  }

  /** Publishing leaves the files uncommitted, and git pulls over no such files. */
  private DroverException movedByOthers(String remote) {
    return ErrorCode.CONFLICT.exception(
        "Origin's branch '%s' is at %s, which this session did not publish. Have the agent commit its files and merge that commit, or choose another name."
            .formatted(branch, remote));
  }

  /** Whether this session put the commit on the branch. */
  boolean isOwn(String commit) {
    return published.isEmpty() ? isAsDroverMadeIt(commit) : rankOf(commit) >= 0;
  }

  /** An earlier release kept no list. Its trailer outlives an amend, but its committer does not. */
  private boolean isAsDroverMadeIt(String commit) {
    List<String> lines = git.run("cat-file", "commit", commit).lines().toList();
    return lines.contains(history.trailer())
        && lines.stream()
            .filter(line -> line.startsWith("author "))
            .anyMatch(author -> lines.contains(author.replaceFirst("author", "committer")));
  }

  List<String> ownAmong(Tips tips) {
    return Stream.concat(Stream.ofNullable(tips.known()), Stream.ofNullable(tips.remote()))
        .filter(this::isOwn)
        .toList();
  }

  /** Later publications rank higher. */
  private int rankOf(String commit) {
    return published.stream().map(PublishedCommits.Entry::commit).toList().lastIndexOf(commit);
  }

  private boolean isInHead(String commit) {
    return history.head() != null && git.isAncestor(commit, history.head());
  }

  /** In a user's repository, a branch with none of the session's commits is not its to move. */
  private void checkNotTaken(Tips tips) {
    String tip = tips.known();
    if (tip == null || tips.checkedOut() || isOwn(tip)) {
      return;
    }
    if (!isInHead(tip)
        || (!history.inClone()
            && history.bases().stream().anyMatch(base -> git.isAncestor(tip, base)))) {
      throw ErrorCode.CONFLICT.exception(
          "The branch '%s' holds other work. Choose another name.".formatted(branch));
    }
  }

  /**
   * Whether merging the session's own tip, which HEAD lacks, would join two versions of history.
   */
  private boolean isRewritten(String tip) {
    String head = history.head();
    return head != null
        && (hasLostItsCommits(tip, head) || history.wasCheckedOut(tip) || hasNewBase(tip, head));
  }

  private boolean hasLostItsCommits(String tip, String head) {
    if (published.isEmpty()) {
      String others = "--grep=^" + history.trailer() + "$";
      return !git.run("rev-list", "-1", "--invert-grep", others, tip, "^" + head, "--").isEmpty();
    }
    String headThen = published.get(rankOf(tip)).head();
    return headThen != null && !isInHead(headThen);
  }

  /** A merge of the target also moves the base, but keeps it off the line of first parents. */
  private boolean hasNewBase(String tip, String head) {
    return git.run("rev-list", "--first-parent", head, "^" + tip, "--")
        .lines()
        .anyMatch(history.bases()::contains);
  }

  /** What others had put on the branch must still be there, though it may have been rebased. */
  private void checkForeignWorkIsKept(String tip) {
    Optional<String> lost =
        published.stream()
            .flatMap(entry -> entry.foreign().stream())
            .distinct()
            .filter(foreign -> git.isAncestor(foreign, tip))
            .flatMap(foreign -> newestLostOf(foreign).stream())
            .findFirst();
    if (lost.isPresent()) {
      throw ErrorCode.CONFLICT.exception(
          "Replacing '%s' would drop %s, which this session did not put there. Bring that commit back into the session, or choose another name."
              .formatted(branch, lost.get()));
    }
  }

  private Optional<String> newestLostOf(String foreign) {
    if (history.head() == null) {
      return Optional.of(foreign);
    }
    String sides = history.head() + "..." + foreign;
    return git.run("rev-list", "--right-only", "--cherry-pick", "--no-merges", sides, "--")
        .lines()
        .findFirst();
  }
}
