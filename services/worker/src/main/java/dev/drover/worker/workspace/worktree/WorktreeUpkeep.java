package dev.drover.worker.workspace.worktree;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What a worktree session's copy needs from, and owes to, the user's repository as the session goes
 * on. For any other kind of workspace, each step does nothing.
 */
public final class WorktreeUpkeep {
  private final LocalCopy copy;
  private final CommandRunner commands;
  private final AllowedDirectories roots;
  private final WorktreeUnlinker unlinker;

  public WorktreeUpkeep(LocalCopy copy, CommandRunner commands, AllowedDirectories roots) {
    this.copy = copy;
    this.commands = commands;
    this.roots = roots;
    this.unlinker = new WorktreeUnlinker(copy, commands);
  }

  /** Also true of a copy whose unlinking a crash has cut short. */
  public static boolean mayBeLinked(LocalCopy copy) {
    return Files.isRegularFile(copy.work().resolve(".git"), NOFOLLOW_LINKS)
        || Files.exists(WorktreeUnlinker.planFileOf(copy));
  }

  /** Where the copy's own refs are, if it has a repository. */
  public static Path gitDirectoryOf(LocalCopy copy) {
    return WorktreeLink.of(copy.work())
        .map(WorktreeLink::directory)
        .orElse(copy.work().resolve(".git"));
  }

  /**
   * The commit of the first of these revisions that the user's repository has. The workspace then
   * has it too.
   */
  public Optional<String> bringFirst(LocalCopy.Metadata metadata, List<String> revisions) {
    UserRepository user =
        UserRepository.open(requireNonNull(metadata.workspace().path()), roots, commands);
    Optional<String> found =
        revisions.stream().flatMap(revision -> user.git.commitOf(revision).stream()).findFirst();
    if (found.isPresent()
        && copy.git(metadata, commands).commitOf(found.get()).isEmpty()
        && !new UserCommits(copy, user, commands, requireNonNull(metadata.base()))
            .copy(List.of(found.get()), List.of())) {
      throw ErrorCode.TOO_LARGE.exception(
          "The new base is over %d MiB ahead of this session, which is too much for its checkpoints. Start a session from there."
              .formatted(TargetBranch.MAX_BYTES >> 20));
    }
    return found;
  }

  /**
   * Comes before any git on a copy. A sandbox cannot reach the user's repository, so a worktree
   * that an earlier release linked to it gets a repository of its own.
   */
  public LocalCopy.Metadata settle(LocalCopy.Metadata metadata) {
    if (!isWorktree(metadata)) {
      return metadata;
    }
    unlinker.finish();
    LocalCopy.Metadata known = metadata.origin() == null ? withTarget(metadata) : metadata;
    if (commands.isConfined()) {
      unlink(known);
    }
    return known;
  }

  /** Whether {@link #settle} has nothing to do. */
  public boolean isSettled(LocalCopy.Metadata metadata) {
    return !isWorktree(metadata)
        || (!unlinker.hasPlan()
            && (WorktreeLink.of(copy.work()).isEmpty()
                || (metadata.origin() != null && !commands.isConfined())));
  }

  public void turnBegins(LocalCopy.Metadata metadata, Consumer<Payload> events) {
    Runnable step =
        () ->
            linked(metadata)
                .ifPresentOrElse(LinkedWorktree::turnBegins, () -> follow(metadata, events));
    failureOf(step)
        .map(
            why ->
                "The branches of %s could not be read for this turn. %s"
                    .formatted(metadata.workspace().path(), why))
        .ifPresent(warning -> events.accept(Notice.warning(warning)));
  }

  /** Comes before the turn's checkpoint, which meets any failure again and reports it. */
  public void turnEnded(LocalCopy.Metadata metadata) {
    failureOf(() -> linked(metadata).ifPresent(LinkedWorktree::turnEnded));
  }

  /**
   * Takes a linked worktree off the user's list, and keeps all its work. Outside a sandbox, no
   * checkpoint may be made of the copy afterwards: see {@link ObjectCopier#linkOrCopyBase}.
   */
  public void unlink(LocalCopy.Metadata metadata) {
    linked(metadata).ifPresent(unlinker::unlink);
  }

  /** Moves the workspace, of any kind. A worktree that cannot be unlinked stays listed there. */
  public void moveAside(LocalCopy.Metadata metadata, Path aside) {
    failureOf(() -> unlink(metadata));
    Path work = UserRepository.realPathOf(copy.work());
    boolean isLinked = WorktreeLink.of(work).isPresent();
    GitFiles.move(copy.work(), aside);
    // The worktrees that the agent added inside name the old place.
    List<String> inner =
        WorktreeLink.allIn(aside.resolve(".git")).stream()
            .filter(link -> link.checkout().startsWith(work))
            .map(link -> aside.resolve(work.relativize(link.checkout())).toString())
            .toList();
    if (isLinked || !inner.isEmpty()) {
      Git.in(aside, commands)
          .ask(
              Stream.concat(Stream.of("worktree", "repair"), inner.stream())
                  .toArray(String[]::new));
    }
  }

  /**
   * The files under {@code directory} are being deleted, and the user's list must not keep them.
   */
  public void forget(LocalCopy.Metadata metadata, Path directory) {
    // A directory that is no longer a repository has no list.
    failureOf(
        () ->
            repositoryOf(metadata)
                .ifPresent(user -> WorktreeLink.removeAllUnder(directory, user.common)));
    Disk.delete(copy.worktreeState());
  }

  private void follow(LocalCopy.Metadata metadata, Consumer<Payload> events) {
    Base base = metadata.origin();
    String target = base == null ? null : base.target();
    if (target != null && Files.isDirectory(copy.work().resolve(".git"), NOFOLLOW_LINKS)) {
      repositoryOf(metadata)
          .map(
              user ->
                  new TargetBranch(copy, user, commands, requireNonNull(metadata.base()), target))
          .flatMap(TargetBranch::follow)
          .ifPresent(warning -> events.accept(Notice.warning(warning)));
    }
  }

  /** An agent in a sandbox can write any {@code .git} file, so the user's list must bear it out. */
  private Optional<LinkedWorktree> linked(LocalCopy.Metadata metadata) {
    if (!isWorktree(metadata) || !commands.isConfined()) {
      return LinkedWorktree.of(copy, metadata, copy.git(metadata, commands));
    }
    return WorktreeLink.of(copy.work())
        .flatMap(
            link ->
                repositoryOf(metadata)
                    .filter(user -> WorktreeLink.allIn(user.common).contains(link))
                    .map(user -> LinkedWorktree.of(copy, metadata, user, link)));
  }

  /** An earlier release noted no target. */
  private LocalCopy.Metadata withTarget(LocalCopy.Metadata metadata) {
    if (WorktreeLink.of(copy.work()).isEmpty()) {
      return metadata;
    }
    String target =
        repositoryOf(metadata)
            .flatMap(user -> user.targetFor(metadata.workspace().ref()))
            .orElse(null);
    return copy.write(metadata.from(new Base(metadata.base(), target, null, List.of())));
  }

  private Optional<UserRepository> repositoryOf(LocalCopy.Metadata metadata) {
    return Optional.ofNullable(metadata.workspace().path())
        .filter(path -> isWorktree(metadata) && roots.has(path))
        .map(path -> UserRepository.open(path, roots, commands));
  }

  /** For a step that the job can do without. */
  private static Optional<String> failureOf(Runnable step) {
    try {
      step.run();
      return Optional.empty();
    } catch (DroverException e) {
      if (ErrorCode.INTERRUPTED.matches(e)) {
        throw e;
      }
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private static boolean isWorktree(LocalCopy.Metadata metadata) {
    return metadata.workspace().kind() == Workspace.Kind.WORKTREE;
  }
}
