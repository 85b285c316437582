package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import org.jspecify.annotations.Nullable;

/** Makes workspaces from a user's repository. */
final class Worktrees implements RepositorySource {
  private final LocalCopy copy;
  private final Workspace workspace;
  private final CommandRunner commands;
  private final Workspaces workspaces;

  Worktrees(LocalCopy copy, Workspace workspace, CommandRunner commands, Workspaces workspaces) {
    this.copy = copy;
    this.workspace = workspace;
    this.commands = commands;
    this.workspaces = workspaces;
  }

  @Override
  public Base create() {
    return Base.at(
        addWorktree(requireNonNullElse(workspace.ref(), "HEAD")).commitOf("HEAD").orElseThrow());
  }

  @Override
  public void supplyObjects(Base base) {
    throw new UnsupportedOperationException("No checkpoint of format 2 is written yet");
  }

  @Override
  public Base recreate(@Nullable String commit) {
    addWorktree(requireNonNull(commit));
    return Base.at(commit);
  }

  private Git addWorktree(String revision) {
    Git source = Git.in(workspaces.roots.resolve(requireNonNull(workspace.path())), commands);
    try {
      source.run("rev-parse", "--git-dir");
    } catch (DroverException e) {
      throw new DroverException(
          e.code(),
          "A worktree needs a git repository at %s. %s".formatted(workspace.path(), e.getMessage()),
          e);
    }
    String commit =
        source
            .commitOf(revision)
            .orElseThrow(
                () ->
                    ErrorCode.REF_NOT_FOUND.exception(
                        "The repository at %s has no commit '%s'. Fetch or commit it, or give another ref."
                            .formatted(workspace.path(), revision)));
    // Forced, as the repository may still list a worktree whose disk is gone.
    source.run("worktree", "add", "--quiet", "--force", "--detach", copy.work().toString(), commit);
    return source.at(copy.work());
  }
}
