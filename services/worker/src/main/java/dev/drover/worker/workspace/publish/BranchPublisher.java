package dev.drover.worker.workspace.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.CurrentBase;
import dev.drover.worker.workspace.diff.WorkingTree;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remotes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves one request to publish: turns the files that a diff shows into a commit on a branch, and
 * pushes it. Every refusal comes before the branch moves. Repeating it makes no second commit.
 */
public final class BranchPublisher {
  private static final String REFLOG_MESSAGE = "drover publish";

  private final LocalCopy copy;
  private final LocalCopy.Metadata metadata;
  private final CommandRunner commands;
  private final Git workspace;
  private final AllowedDirectories roots;
  private final Remotes remotes;
  private final ObjectStore store;
  private final PublishedCommits published;
  private final LastPush lastPush;
  private final WorkerRequest.Publish request;
  private final Publication asked;
  private final String ref;

  public BranchPublisher(
      PreparedCopy prepared,
      AllowedDirectories roots,
      Remotes remotes,
      WorkerRequest.Publish request) {
    this.copy = prepared.copy();
    this.metadata = prepared.metadata();
    this.workspace = prepared.git();
    this.commands = prepared.commands();
    this.roots = roots;
    this.remotes = remotes;
    this.store = prepared.store();
    this.lastPush = new LastPush(prepared, request.publication().branch());
    this.published = new PublishedCommits(store, copy.session);
    this.request = request;
    this.asked = request.publication();
    this.ref = "refs/heads/" + asked.branch();
  }

  public WorkspacePublished publish() {
    if (workspace.ask("check-ref-format", ref).isEmpty() || asked.branch().equals("HEAD")) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "'" + asked.branch() + "' is no name that git takes for a branch.");
    }
    if (!workspace.hasRepository()) {
      throw ErrorCode.NOT_A_REPOSITORY.exception(
          "The workspace's .git is gone or damaged, so it has no history to publish on. Its diff still has the work.");
    }
    try {
      SessionHistory history = readHistory();
      return new Move(BranchHome.of(workspace, metadata, roots), history, writeTree(history))
          .make();
    } finally {
      copy.emptyTemporary();
    }
  }

  /** Git cannot have both {@code fix} and {@code fix/more}. */
  private void checkNameIsFree(Git repository) {
    Optional<String> clash =
        repository
            .run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
            .lines()
            .filter(
                name ->
                    name.startsWith(asked.branch() + "/") || asked.branch().startsWith(name + "/"))
            .findFirst();
    if (clash.isPresent()) {
      throw ErrorCode.CONFLICT.exception(
          "Git cannot have a branch '%s' beside the branch '%s'. Choose another name."
              .formatted(asked.branch(), clash.get()));
    }
  }

  private SessionHistory readHistory() {
    return new SessionHistory(
        workspace.commitOf("HEAD").orElse(null),
        Stream.concat(
                Stream.ofNullable(CurrentBase.of(workspace, copy, metadata)),
                Stream.ofNullable(metadata.base()))
            .distinct()
            .toList(),
        workspace
            .ask("rev-list", "-g", "HEAD", "--")
            .orElse("")
            .lines()
            .collect(Collectors.toSet()),
        metadata.workspace().kind() == Workspace.Kind.CLONE,
        copy.commitTrailer());
  }

  /** Stores the workspace's files as a tree, unless a commit of that tree would be wrong. */
  private String writeTree(SessionHistory history) {
    Git top = workspace.at(WorkingTree.topOf(workspace));
    UnfinishedWork unfinished = new UnfinishedWork(top);
    unfinished.checkSettled();
    String tree =
        WorkingTree.toCommit(new LfsContent(workspace).withFilter(), copy.emptyTemporary()).write();
    unfinished.checkInnerRepositories(tree, history.bases(), workspace.directory());
    new LfsContent(top).checkNoneIsRaw(CommitWriter.firstOrEmptyTree(top, history.bases()), tree);
    return tree;
  }

  private Optional<String> trackedIn(Git repository) {
    return repository.commitOf("refs/remotes/origin/" + asked.branch());
  }

  private Optional<String> droppedBy(Git repository, String commit, @Nullable String tip) {
    return Optional.ofNullable(tip)
        .filter(earlier -> asked.replace() && !repository.isAncestor(earlier, commit));
  }

  private WorkspacePublished halfSuccess(
      String commit, Optional<String> replaced, DroverException cause) {
    String message =
        "Committed %s to the branch '%s', but the push failed. %s"
            .formatted(commit, asked.branch(), cause.getMessage());
    if (!request.readsPushError()) {
      throw new DroverException(cause.code(), message, cause);
    }
    return result(commit, false, replaced, new Failure(cause.code(), message));
  }

  private WorkspacePublished result(
      String commit, boolean pushed, Optional<String> replaced, @Nullable Failure pushError) {
    return new WorkspacePublished(
        asked.branch(), commit, pushed, null, replaced.orElse(null), pushError);
  }

  /** Brings the branch to the workspace's tree, in the repository that the branch belongs in. */
  private final class Move {
    private final BranchHome home;
    private final Git repository;
    private final boolean isSeparate;
    private final SessionHistory history;
    private final String tree;
    private final OriginRemote origin;
    private final boolean agentIsOnBranch;
    private final boolean checkedOut;

    /** Absent while the session's work can change, as that in a user's directory always can. */
    private final @Nullable FinalCommits finals;

    Move(BranchHome home, SessionHistory history, String tree) {
      this.home = home;
      this.repository = home.git();
      this.isSeparate = home.isSeparate();
      this.history = history;
      this.tree = tree;
      this.origin = new OriginRemote(repository, metadata, remotes, copy, commands);
      this.agentIsOnBranch =
          metadata.isOurs() && workspace.branch().equals(Optional.of(asked.branch()));
      this.checkedOut = agentIsOnBranch && !isSeparate;
      this.finals =
          request.stoppedAt() != null && metadata.isOurs()
              ? new FinalCommits(store, repository, copy, asked.branch())
              : null;
    }

    WorkspacePublished make() {
      BranchRules.Tips tips = look();
      return earlierOn(tips).map(commit -> repeat(commit, tips)).orElseGet(() -> commitOn(tips));
    }

    private BranchRules.Tips look() {
      Optional<String> local = repository.commitOf(ref);
      // A worktree that has been unlinked is still on the branch that it made in the user's
      // repository.
      boolean isAgents =
          checkedOut
              || (agentIsOnBranch && local.filter(tip -> tip.equals(history.head())).isPresent());
      Optional<String> tracked = trackedIn(repository);
      Optional<String> remote = asked.push() ? origin.fetch(ref) : Optional.empty();
      // Someone else's branch of this name, which a clone still tracks, has been deleted since.
      boolean isGone =
          asked.push()
              && remote.isEmpty()
              && history.inClone()
              && tracked.isPresent()
              && published.on(asked.branch()).isEmpty();
      return new BranchRules.Tips(
          local.orElse(null), isGone ? null : tracked.orElse(null), remote.orElse(null), isAgents);
    }

    /** The commit that an earlier request has made of the same final work, on any worker. */
    private Optional<String> earlierOn(BranchRules.Tips tips) {
      return finals == null || asked.replace() || finals.isEdited(tree)
          ? Optional.empty()
          : finals.on(tips);
    }

    private WorkspacePublished repeat(String commit, BranchRules.Tips tips) {
      FinalCommits known = requireNonNull(finals);
      known.notePublished(tree);
      if (!isAtOrigin(commit, tips)) {
        return finish(commit, Optional.empty(), Optional.empty());
      }
      // Origin has the commit, whether or not the refs here can follow.
      if (!commit.equals(tips.tracked())) {
        repository.ask(
            "update-ref", "refs/remotes/origin/" + asked.branch(), requireNonNull(tips.remote()));
      }
      String local = tips.local();
      boolean isStale = local == null || (!local.equals(commit) && known.contains(local));
      if (isStale && !checkedOut && !home.isCheckedOutByOthers(ref, copy.session)) {

        repository.ask(
            "update-ref", "-m", REFLOG_MESSAGE, ref, commit, requireNonNullElse(local, ""));
      }
      return result(commit, true, Optional.empty(), null);
    }

    private WorkspacePublished commitOn(BranchRules.Tips tips) {
      if (!checkedOut && home.isCheckedOutByOthers(ref, copy.session)) {
        throw ErrorCode.CONFLICT.exception(
            "The branch '%s' is checked out. Choose another name.".formatted(asked.branch()));
      }
      checkNameIsFree(repository);
      if (isSeparate) {
        new ObjectTransfer(workspace, repository)
            .send(
                Stream.concat(Stream.of(tree), Stream.ofNullable(history.head())).toList(),
                history.bases(),
                copy.emptyTemporary());
      }
      BranchRules rules =
          new BranchRules(repository, asked.branch(), history, published.on(asked.branch()));
      List<String> parents =
          asked.replace() ? rules.parentsToReplace(tips) : rules.parentsToAdd(tips);
      String commit =
          new CommitWriter(
                  repository,
                  request,
                  metadata.base(),
                  commands.identity().agent(),
                  history.trailer())
              .commit(
                  tree, parents, rules.ownAmong(tips), finals == null ? null : request.stoppedAt());
      Optional<String> droppedHere = droppedBy(repository, commit, tips.local());
      Optional<String> droppedThere = droppedBy(repository, commit, tips.remote());
      remember(commit, tips, rules);
      if (checkedOut) {
        // The index goes first: the agent may hold its lock, and then nothing has moved.
        new LfsContent(workspace).withFilter().run("reset", "--quiet", commit, "--", ":/");
      }
      try {
        repository.run(
            "update-ref", "-m", REFLOG_MESSAGE, ref, commit, requireNonNullElse(tips.local(), ""));
      } catch (DroverException e) {
        // Two workers can share a user's repository.
        BranchRules.Tips now = mayHaveLostARace(e) ? look() : tips;
        return earlierOn(now).map(other -> repeat(other, now)).orElseThrow(() -> e);
      }
      if (finals != null) {
        finals.notePublished(tree);
      }
      return finish(commit, droppedHere, droppedThere);
    }

    private void remember(String commit, BranchRules.Tips tips, BranchRules rules) {
      // A workspace with a repository of its own may have fetched more than the user has.
      Stream<String> fetched = isSeparate ? trackedIn(workspace).stream() : Stream.empty();
      List<String> foreign =
          Stream.concat(tips.notCheckedOut(), fetched)
              .distinct()
              .filter(tip -> repository.isAncestor(tip, commit) && !rules.isOwn(tip))
              .toList();
      published.add(new PublishedCommits.Entry(asked.branch(), commit, history.head(), foreign));
      if (finals != null) {
        finals.add(commit);
        if (asked.replace()) {
          finals.keepOnly(commit);
        }
      }
    }

    /** Pushes the commit, if that is asked for. */
    private WorkspacePublished finish(
        String commit, Optional<String> droppedHere, Optional<String> droppedThere) {
      if (!asked.push()) {
        return result(commit, false, droppedHere, null);
      }
      try {
        origin.push(commit, asked.branch(), droppedThere.orElse(null));
        // Nothing is merged into a user's directory, or for a session that has stopped.
        if (metadata.isOurs() && finals == null) {
          lastPush.note(commit, tree, history.head());
        }
        return result(commit, true, droppedThere.or(() -> droppedHere), null);
      } catch (DroverException e) {
        return pushedMeanwhile(e).orElseGet(() -> halfSuccess(commit, droppedHere, e));
      }
    }

    /** Another worker may have pushed the same work, or only the reply to this push was lost. */
    private Optional<WorkspacePublished> pushedMeanwhile(DroverException failure) {
      if (!mayHaveLostARace(failure)) {
        return Optional.empty();
      }
      BranchRules.Tips now = look();
      return earlierOn(now)
          .filter(commit -> isAtOrigin(commit, now))
          .map(commit -> repeat(commit, now));
    }

    private boolean mayHaveLostARace(DroverException failure) {
      return finals != null && ErrorCode.GIT_FAILED.matches(failure);
    }

    private boolean isAtOrigin(String commit, BranchRules.Tips tips) {
      return tips.remote() != null && repository.isAncestor(commit, tips.remote());
    }
  }
}
