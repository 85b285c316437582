package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import dev.drover.platform.settings.GitAuthor;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.diff.CurrentBase;
import dev.drover.worker.workspace.diff.WorkingTree;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remotes;
import java.util.ArrayList;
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
  private final LocalCopy copy;
  private final LocalCopy.Metadata metadata;
  private final CommandRunner commands;
  private final Git workspace;
  private final AllowedDirectories roots;
  private final Remotes remotes;
  private final PublishedCommits published;
  private final WorkerRequest.Publish request;
  private final Publication asked;
  private final String ref;

  public BranchPublisher(
      LocalCopy copy,
      LocalCopy.Metadata metadata,
      CommandRunner commands,
      AllowedDirectories roots,
      Remotes remotes,
      ObjectStore store,
      WorkerRequest.Publish request) {
    this.copy = copy;
    this.metadata = metadata;
    this.workspace = copy.git(metadata, commands);
    this.commands = commands;
    this.roots = roots;
    this.remotes = remotes;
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
      Optional<Git> user = separateRepositoryOfUser();
      Git repository = user.orElse(workspace);
      boolean checkedOut =
          user.isEmpty()
              && metadata.isOurs()
              && workspace.branch().equals(Optional.of(asked.branch()));
      if (!checkedOut) {
        checkNotCheckedOut(repository);
      }
      checkNameIsFree(repository);
      SessionHistory history = readHistory();
      String tree = writeTree(history);
      if (user.isPresent()) {
        new ObjectTransfer(workspace, repository)
            .send(
                Stream.concat(Stream.of(tree), Stream.ofNullable(history.head())).toList(),
                history.bases(),
                copy.emptyTemporary());
      }
      return moveBranch(repository, checkedOut, history, tree);
    } finally {
      copy.emptyTemporary();
    }
  }

  /** A worktree's branch belongs in the user's repository, even if it has one of its own. */
  private Optional<Git> separateRepositoryOfUser() {
    if (metadata.workspace().kind() != Workspace.Kind.WORKTREE) {
      return Optional.empty();
    }
    Git user = workspace.unconfinedAt(roots.resolve(requireNonNull(metadata.workspace().path())));
    return user.commonDirectory().equals(workspace.commonDirectory())
        ? Optional.empty()
        : Optional.of(user);
  }

  /** A worktree that is gone does not count, nor does this session's own on an earlier worker. */
  private void checkNotCheckedOut(Git repository) {
    for (String listed : repository.run("worktree", "list", "--porcelain").split("\n\n", -1)) {
      List<String> lines = listed.lines().toList();
      if (lines.contains("branch " + ref)
          && lines.stream().noneMatch(line -> line.startsWith("prunable"))
          && !lines.get(0).endsWith("/" + copy.session + "/work")) {
        throw ErrorCode.CONFLICT.exception(
            "The branch '%s' is checked out. Choose another name.".formatted(asked.branch()));
      }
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
    new LfsContent(top).checkNoneIsRaw(firstOrEmptyTree(top, history.bases()), tree);
    return tree;
  }

  private WorkspacePublished moveBranch(
      Git repository, boolean checkedOut, SessionHistory history, String tree) {
    OriginRemote origin = new OriginRemote(repository, metadata, remotes, copy, commands);

    BranchRules rules =
        new BranchRules(repository, asked.branch(), history, published.on(asked.branch()));
    Optional<String> local = repository.commitOf(ref);
    // A worktree that has been unlinked is still on the branch that it made in the user's
    // repository.
    boolean isAgents =
        checkedOut
            || (metadata.isOurs()
                && local.filter(tip -> tip.equals(history.head())).isPresent()
                && workspace.branch().equals(Optional.of(asked.branch())));
    BranchRules.Tips tips =
        new BranchRules.Tips(
            local.orElse(null),
            trackedIn(repository).orElse(null),
            asked.push() ? origin.fetch(ref).orElse(null) : null,
            isAgents);
    List<String> parents =
        asked.replace() ? rules.parentsToReplace(tips) : rules.parentsToAdd(tips);
    String commit = commit(repository, tree, parents, history.trailer(), rules.ownAmong(tips));

    // A workspace with a repository of its own may have fetched more than the user has.
    List<String> foreign =
        Stream.concat(tips.notCheckedOut(), trackedIn(workspace).stream())
            .distinct()
            .filter(tip -> repository.isAncestor(tip, commit) && !rules.isOwn(tip))
            .toList();
    Optional<String> droppedHere = droppedBy(repository, commit, tips.local());
    Optional<String> droppedThere = droppedBy(repository, commit, tips.remote());
    published.add(new PublishedCommits.Entry(asked.branch(), commit, history.head(), foreign));
    if (checkedOut) {
      // The index goes first: the agent may hold its lock, and then nothing has moved.
      new LfsContent(workspace).withFilter().run("reset", "--quiet", commit, "--", ":/");
    }
    repository.run(
        "update-ref", "-m", "drover publish", ref, commit, requireNonNullElse(tips.local(), ""));
    if (!asked.push()) {
      return result(commit, false, droppedHere, null);
    }
    try {
      origin.push(commit, asked.branch(), droppedThere.orElse(null));
      return result(commit, true, droppedThere.or(() -> droppedHere), null);
    } catch (DroverException e) {
      return halfSuccess(commit, droppedHere, e);
    }
  }

  private Optional<String> trackedIn(Git repository) {
    return repository.commitOf("refs/remotes/origin/" + asked.branch());
  }

  private Optional<String> droppedBy(Git repository, String commit, @Nullable String tip) {
    return Optional.ofNullable(tip)
        .filter(earlier -> asked.replace() && !repository.isAncestor(earlier, commit));
  }

  /** Finds or makes the commit. {@code earlier} are the branch's tips that the session made. */
  private String commit(
      Git repository, String tree, List<String> parents, String trailer, List<String> earlier) {
    String start = firstOrEmptyTree(repository, parents);
    if (parents.size() < 2 && repository.run("rev-parse", start + "^{tree}").equals(tree)) {
      if (parents.isEmpty() || start.equals(metadata.base())) {
        throw ErrorCode.CONFLICT.exception(
            "The session has changed nothing, so there is nothing to publish.");
      }
      return start;
    }
    String text =
        asked.message() == null || asked.message().isBlank()
            ? CommitMessage.describing(repository, start, tree, request.site().settings().title())
            : asked.message().stripTrailing();
    GitAuthor agent = commands.identity().agent();
    String message =
        text + "\n\n" + (agent == null ? "" : "Co-authored-by: " + agent + "\n") + trailer;
    Git committer = withAnAuthor(repository);
    String author = committer.run("var", "GIT_AUTHOR_IDENT").replaceFirst("[^>]*$", "");
    StringBuilder headers = new StringBuilder("tree " + tree + "\n");
    List<String> command = new ArrayList<>(List.of("commit-tree", tree));
    for (String parent : parents) {
      headers.append("parent ").append(parent).append('\n');
      command.addAll(List.of("-p", parent));
    }
    for (String tip : earlier) {
      String stored = repository.run("cat-file", "commit", tip);
      if (stored.startsWith(headers + "author " + author) && stored.endsWith("\n\n" + message)) {
        return tip;
      }
    }
    return committer
        .withInput((message + "\n").getBytes(UTF_8))
        .run(command.toArray(String[]::new));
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

  private static String firstOrEmptyTree(Git git, List<String> commits) {
    return commits.isEmpty() ? git.run("mktree") : commits.get(0);
  }

  /** The variables that name the session's owner win over these settings. */
  private static Git withAnAuthor(Git git) {
    return git.ask("config", "user.email").isPresent()
        ? git
        : git.with("GIT_CONFIG_PARAMETERS", "'user.name=Drover' 'user.email=drover@localhost'");
  }
}
