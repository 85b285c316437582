package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Contents;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.checkpoint.BaseCheckout;
import dev.drover.worker.workspace.checkpoint.CheckpointRestorer;
import dev.drover.worker.workspace.checkpoint.StagedIndex;
import dev.drover.worker.workspace.checkpoint.UnsavedPaths;
import dev.drover.worker.workspace.clone.Clones;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.OwnRepository;
import dev.drover.worker.workspace.copy.RepositorySource;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import dev.drover.worker.workspace.worktree.Worktrees;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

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

  /** {@code events} hears of what the checkpoint lacks. */
  LocalCopy.Metadata restore(Checkpoint checkpoint, Consumer<Payload> events) {
    Manifest manifest = checkpoint.manifest();
    CheckpointRestorer restorer = new CheckpointRestorer(checkpoint, commands);
    Path directory = directory();
    Base base = manifest.contents() == null ? null : manifest.contents().base();
    List<Entry> lacking =
        new ArrayList<>(
            UnsavedPaths.in(checkpoint::entries, workspace.kind() != Workspace.Kind.DIRECTORY));
    // Scratch begins as a repository only if one was imported.
    boolean isPlain = workspace.kind() == Workspace.Kind.SCRATCH && manifest.git() == null;
    if (isPlain) {
      restorer.files(directory, Area.WORK, Area.GIT);
    } else if (workspace.kind() != Workspace.Kind.DIRECTORY && hasGitDirectories(checkpoint)) {
      lacking.addAll(restoreWhole(checkpoint, restorer, requireNonNull(base)));
    } else if (workspace.kind() != Workspace.Kind.DIRECTORY) {
      base = recreate(manifest, restorer);
    }
    if (!lacking.isEmpty()) {
      events.accept(
          Notice.warning("The workspace was restored without " + UnsavedPaths.describe(lacking)));
    }
    Set<String> memory = Set.copyOf(writeMemory(restorer, directory.toString()));
    // Of scratch, all that the set-up made has been saved. Of a repository, nothing that it
    // ignores.
    // An import has run no set-up yet.
    boolean setUp =
        (isPlain && !manifest.directory().equals(ImportManifest.WORKSPACE))
            || workspace.kind() == Workspace.Kind.DIRECTORY;
    return copy.write(
        new LocalCopy.Metadata(
            LocalCopy.Metadata.FORMAT,
            workspace,
            directory.toString(),
            manifest.git(),
            setUp,
            manifest,
            home.toString(),
            memory,
            manifest.edited(),
            base));
  }

  /** For a checkpoint whose files the copy has already. The earlier conversations must be gone. */
  LocalCopy.Metadata restoreMemory(LocalCopy.Metadata local, Checkpoint checkpoint) {
    Disk.delete(copy.state());
    List<String> memory =
        writeMemory(new CheckpointRestorer(checkpoint, commands), local.directory());
    return copy.write(local.withHome(home).savedAs(checkpoint.manifest(), memory));
  }

  /** Returns the files written in the agent's home. */
  private List<String> writeMemory(CheckpointRestorer restorer, String directory) {
    restorer.files(Disk.privateDirectory(copy.state()), Area.STATE);
    List<String> files = restorer.conversation(home, directory, copy.emptyTemporary());
    copy.emptyTemporary();
    return files;
  }

  /** Format 1 has none, nor has a fork of a user's directory. */
  private static boolean hasGitDirectories(Checkpoint checkpoint) {
    Contents contents = checkpoint.manifest().contents();
    return contents != null
        && contents.listings().containsKey(Area.GIT)
        && checkpoint
            .entry(Area.GIT, ".git")
            .filter(git -> git.kind() == Entry.Kind.UNSAVED)
            .isEmpty();
  }

  /** Returns what the base could not supply. */
  private List<Entry> restoreWhole(Checkpoint checkpoint, CheckpointRestorer restorer, Base base) {
    Path root = copy.work();
    source().supplyObjects(base);
    BaseCheckout.write(checkpoint, root, commands, copy.emptyTemporary());
    List<Entry> lacking = restorer.lfsFiles(root, base.checkouts());
    // The agent may have removed a repository that the base has just brought back.
    Stream.concat(Stream.of(".git"), base.submodules().stream().map(Base.Checkout::gitDirectory))
        .filter(
            path ->
                checkpoint
                    .entry(Area.GIT, path)
                    .filter(git -> git.kind() == Entry.Kind.DIRECTORY)
                    .isEmpty())
        .forEach(path -> Disk.delete(CheckpointRestorer.inside(root, path)));
    restorer.files(root, Area.WORK, Area.GIT);
    // Until its index has the new files' times, every git status would read them all.
    if (checkpoint.entry(Area.GIT, StagedIndex.PATH).isPresent()) {
      Repository.at(root)
          .ask(
              Git.in(root, commands),
              "update-index",
              "-q",
              "--unmerged",
              "--ignore-submodules",
              "--refresh");
    }
    return lacking;
  }

  /** Makes the repository anew from its source, and puts the checkpoint's changes on top. */
  private Base recreate(Manifest manifest, CheckpointRestorer restorer) {
    Manifest.Git saved = requireNonNull(manifest.git());
    Base base = source().recreate(saved.base());
    Git git = Git.in(copy.work(), commands);
    if (manifest.contents() == null) {
      restorer.commits(git, copy.emptyTemporary());
    }
    String head = manifest.contents() == null ? saved.head() : saved.base();
    if (workspace.kind() == Workspace.Kind.WORKTREE) {
      new Worktrees(copy, workspace, commands, workspaces.roots.of(commands))
          .checkOut(requireNonNullElse(head, "HEAD"));
    } else {
      checkOut(git, new Manifest.Git(saved.base(), head, saved.branch()));
    }
    restorer.changes(git, copy.emptyTemporary());
    restorer.files(copy.work(), Area.WORK);
    return base;
  }

  private Path directory() {
    return workspace.kind() == Workspace.Kind.DIRECTORY
        ? workspaces.roots.of(commands).resolve(requireNonNull(workspace.path()))
        : Disk.emptyDirectory(copy.work());
  }

  private static void checkOut(Git git, Manifest.Git saved) {
    if (saved.head() != null && saved.branch() != null) {
      git.run("checkout", "--quiet", "--force", "-B", saved.branch(), saved.head(), "--");
    } else if (saved.head() != null) {
      git.run("checkout", "--quiet", "--force", "--detach", saved.head(), "--");
    } else if (saved.branch() != null) {
      git.run("symbolic-ref", "HEAD", "refs/heads/" + saved.branch());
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
    if (workspace.kind() == Workspace.Kind.SCRATCH) {
      return new OwnRepository(copy, commands);
    }
    return workspace.kind() == Workspace.Kind.CLONE
        ? new Clones(
            copy,
            workspace,
            commands,
            workspaces.remotesOf(workspace, commands),
            workspaces.cloneCache,
            workspaces.bases)
        : new Worktrees(copy, workspace, commands, workspaces.roots.of(commands));
  }

  private static Base baseOf(Git git) {
    return new Base(git.commitOf("HEAD").orElse(null), git.branch().orElse(null), null, List.of());
  }
}
