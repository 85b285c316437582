package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns a session's work into a commit on a branch. No branch ever loses a commit by it. */
final class BranchPublisher {
  private final LocalCopy copy;
  private final LocalCopy.Metadata metadata;
  private final Git git;
  private final Remotes remotes;
  private final String trailer;

  BranchPublisher(
      LocalCopy copy, LocalCopy.Metadata metadata, CommandRunner commands, Remotes remotes) {
    this.copy = copy;
    this.metadata = metadata;
    this.git = copy.git(metadata, commands);
    this.remotes = remotes;
    this.trailer = "Drover-Session: " + copy.session;
  }

  /** Repeating it makes no second commit. */
  WorkspacePublished publish(Publication asked, String defaultMessage) {
    String branch = asked.branch();
    String ref = "refs/heads/" + branch;
    if (git.ask("check-ref-format", ref).isEmpty()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "'" + branch + "' is no name that git takes for a branch.");
    }
    Optional<String> local = git.commitOf(ref);
    Optional<String> tip = local.or(() -> git.commitOf("refs/remotes/origin/" + branch));
    Optional<String> head = git.commitOf("HEAD");
    boolean checkedOut = metadata.isOurs() && git.branch().equals(Optional.of(branch));
    if ((tip.isPresent() && !mayAdvance(tip.get(), head))
        || (!checkedOut
            && git.run("worktree", "list", "--porcelain")
                .lines()
                .anyMatch(("branch " + ref)::equals))) {
      throw ErrorCode.CONFLICT.exception(
          "The branch '" + branch + "' is checked out, or holds other work. Choose another name.");
    }
    String commit =
        commit(
            Stream.concat(tip.stream(), head.stream()).toList(),
            requireNonNullElse(asked.message(), defaultMessage));
    git.run("update-ref", ref, commit, local.orElse(""));
    if (checkedOut) {
      git.run("reset", "--quiet");
    }
    if (asked.push()) {
      new Origin(remotes).push(git, metadata.workspace(), commit, branch, copy.emptyTemporary());
    }
    return new WorkspacePublished(branch, commit, asked.push());
  }

  /** In a user's repository, a branch from before the session is not the session's to move. */
  private boolean mayAdvance(String tip, Optional<String> head) {
    String base = metadata.base();
    return git.run("cat-file", "commit", tip).lines().anyMatch(trailer::equals)
        || (head.isPresent()
            && git.isAncestor(tip, head.get())
            && (metadata.workspace().kind() == Workspace.Kind.CLONE
                || base == null
                || !git.isAncestor(tip, base)));
  }

  private String commit(List<String> ancestors, String message) {
    String tree = Patches.writeTree(git, copy.emptyTemporary());
    List<String> parents =
        ancestors.stream()
            .distinct()
            .filter(
                commit ->
                    ancestors.stream()
                        .noneMatch(other -> !other.equals(commit) && git.isAncestor(commit, other)))
            .toList();
    if (parents.size() == 1 && git.run("rev-parse", parents.get(0) + "^{tree}").equals(tree)) {
      if (parents.get(0).equals(metadata.base())) {
        throw ErrorCode.CONFLICT.exception(
            "The session has changed nothing, so there is nothing to publish.");
      }
      return parents.get(0);
    }
    List<String> command =
        new ArrayList<>(List.of("commit-tree", tree, "-m", message, "-m", trailer));
    parents.forEach(parent -> command.addAll(List.of("-p", parent)));
    return withAnAuthor().run(command.toArray(String[]::new));
  }

  private Git withAnAuthor() {
    return git.ask("config", "user.email").isPresent()
        ? git
        : git.with("GIT_CONFIG_PARAMETERS", "'user.name=Drover' 'user.email=drover@localhost'");
  }
}
