package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes a session's workspace: a new one, or one as a checkpoint has it. */
final class WorkspaceFactory {
  private final LocalCopy copy;
  private final Workspace workspace;
  private final CommandRunner commands;
  private final Workspaces workspaces;
  private final Path home;

  WorkspaceFactory(
      LocalCopy copy, Workspace workspace, CommandRunner commands, Workspaces workspaces) {
    this.copy = copy;
    this.workspace = workspace;
    this.commands = commands;
    this.workspaces = workspaces;
    this.home = commands.home();
  }

  LocalCopy.Metadata create() {
    Path directory = directory();
    Base base =
        switch (workspace.kind()) {
          case SCRATCH -> null;
          case DIRECTORY -> isInRepository(directory) ? baseOf(Git.in(directory, commands)) : null;
          case WORKTREE, CLONE -> source().create();
        };
    return copy.write(
        new LocalCopy.Metadata(
            LocalCopy.Metadata.FORMAT,
            workspace,
            directory.toString(),
            base == null ? null : new Manifest.Git(base.commit(), base.commit(), null),
            false,
            null,
            home.toString(),
            Set.of(),
            0,
            base));
  }

  LocalCopy.Metadata restore(Manifest manifest, CheckpointRestorer restorer) {
    Path directory = directory();
    Manifest.Git saved = manifest.git();
    Base base = null;
    Git git = Git.in(directory, commands);
    if (workspace.kind() == Workspace.Kind.WORKTREE) {
      base = source().recreate(requireNonNull(saved).base());
      restorer.commits(git, copy.emptyTemporary());
      new Worktrees(copy, workspace, commands, workspaces)
          .checkOut(requireNonNullElse(saved.head(), "HEAD"));
      restorer.changes(git, copy.emptyTemporary());
    } else if (workspace.kind() == Workspace.Kind.CLONE) {
      base = source().recreate(requireNonNull(saved).base());
      restorer.commits(git, copy.emptyTemporary());
      checkOut(git, requireNonNull(saved));
    }
    if (workspace.kind() != Workspace.Kind.DIRECTORY) {
      restorer.files(directory, Area.WORK);
    }
    restorer.files(Disk.privateDirectory(copy.state()), Area.STATE);
    Set<String> memory =
        Set.copyOf(restorer.conversation(home, directory.toString(), copy.emptyTemporary()));
    copy.emptyTemporary();
    // Of scratch, all that the set-up made has been saved. Of a repository, nothing that it
    // ignores.
    boolean setUp =
        workspace.kind() == Workspace.Kind.SCRATCH || workspace.kind() == Workspace.Kind.DIRECTORY;
    return copy.write(
        new LocalCopy.Metadata(
            LocalCopy.Metadata.FORMAT,
            workspace,
            directory.toString(),
            saved,
            setUp,
            manifest,
            home.toString(),
            memory,
            manifest.edited(),
            base));
  }

  private Path directory() {
    return workspace.kind() == Workspace.Kind.DIRECTORY
        ? workspaces.roots.resolve(requireNonNull(workspace.path()))
        : Disk.emptyDirectory(copy.work());
  }

  private static void checkOut(Git git, Manifest.Git saved) {
    if (saved.head() != null && saved.branch() != null) {
      git.run("checkout", "--quiet", "--force", "-B", saved.branch(), saved.head(), "--");
    } else if (saved.head() != null) {
      git.run("checkout", "--quiet", "--force", "--detach", saved.head(), "--");
    }
  }

  /** A directory needs no git, so one that is missing or refuses is no failure. */
  private boolean isInRepository(Path directory) {
    try {
      Git git = Git.in(directory, commands);
      return git.ask("rev-parse", "--is-inside-work-tree").equals(Optional.of("true"))
          && git.ask("check-ignore", "--quiet", ".").isEmpty();
    } catch (DroverException e) {
      return false;
    }
  }

  RepositorySource source() {
    return workspace.kind() == Workspace.Kind.CLONE
        ? new Clones(copy, workspace, commands, workspaces)
        : new Worktrees(copy, workspace, commands, workspaces);
  }

  private static Base baseOf(Git git) {
    return new Base(git.commitOf("HEAD").orElse(null), git.branch().orElse(null), null, List.of());
  }
}
