package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNull;

import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Base;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes workspaces from a URL. */
final class Clones implements RepositorySource {
  private final LocalCopy copy;
  private final Workspace workspace;
  private final CommandRunner commands;
  private final Workspaces workspaces;

  Clones(LocalCopy copy, Workspace workspace, CommandRunner commands, Workspaces workspaces) {
    this.copy = copy;
    this.workspace = workspace;
    this.commands = commands;
    this.workspaces = workspaces;
  }

  @Override
  public Base create() {
    Git git = fetch();
    if (workspace.ref() != null) {
      git.run("checkout", "--quiet", "--force", workspace.ref(), "--");
    } else if (git.commitOf("HEAD").isPresent()) {
      git.run("reset", "--quiet", "--hard");
    }
    return new Base(git.commitOf("HEAD").orElse(null), git.branch().orElse(null), null, List.of());
  }

  @Override
  public void supplyObjects(Base base) {
    // With no stored base, the checkpoint holds every object.
  }

  @Override
  public Base recreate(@Nullable String commit) {
    fetch();
    return Base.at(commit);
  }

  private Git fetch() {
    Git git = Git.in(copy.work(), commands);
    workspaces.remotes.cloneInto(git, requireNonNull(workspace.url()), workspace.credential());
    return git;
  }
}
