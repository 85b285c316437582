package dev.drover.worker.workspace.worktree;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.RepositorySource;
import dev.drover.worker.workspace.git.AllowedDirectories;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Placeholders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes workspaces from a user's repository. Only a new one outside a sandbox is a linked worktree.
 * Any other is a repository of its own, with the base's history and the target branch.
 */
public final class Worktrees implements RepositorySource {
  /** As {@code git lfs install} writes them, which a sandbox's home has not seen. */
  private static final String LFS_FILTER =
      """
      [filter "lfs"]
      \tclean = git-lfs clean -- %f
      \tsmudge = git-lfs smudge -- %f
      \tprocess = git-lfs filter-process
      \trequired = true
      """;

  private final LocalCopy copy;
  private final Workspace workspace;
  private final CommandRunner commands;
  private final AllowedDirectories roots;
  private final Path gitDirectory;

  public Worktrees(
      LocalCopy copy, Workspace workspace, CommandRunner commands, AllowedDirectories roots) {
    this.copy = copy;
    this.workspace = workspace;
    this.commands = commands;
    this.roots = roots;
    this.gitDirectory = copy.work().resolve(".git");
  }

  @Override
  public Base create() {
    UserRepository user = startAfresh();
    String commit = user.commitOf(requireNonNullElse(workspace.ref(), "HEAD"));
    String target = user.targetFor(workspace.ref()).orElse(null);
    // What a linked worktree has done is read from git's files, and a reftable keeps it elsewhere.
    // A sandbox in the user's directory could read and change a linked worktree's commits.
    if (commands.isConfined()
        || Files.exists(user.common.resolve("reftable"))
        || new Placeholders(user.common).isSharedWithSandbox()) {
      makeRepository(user, commit, target);
    } else {
      LinkedWorktree.add(copy, user, commit, target);
    }
    return new Base(commit, target, null, List.of());
  }

  @Override
  public void supplyObjects(Base base) {
    UserRepository user = startAfresh();
    supply(user, requireIn(user, base.commit()));
  }

  @Override
  public Base recreate(@Nullable String commit) {
    UserRepository user = startAfresh();
    String target = user.targetFor(workspace.ref()).orElse(null);
    makeRepository(user, requireIn(user, commit), target);
    return new Base(commit, target, null, List.of());
  }

  /**
   * After {@link #recreate}, goes to a commit of the session's. A checkpoint of format 1 holds no
   * LFS content, which the linked worktree stored in the user's repository.
   */
  public void checkOut(String commit) {
    Git git = Git.in(copy.work(), commands);
    new ObjectCopier(open(), copy).copyLfs(git, commit, gitDirectory);
    detachAt(git, commit);
  }

  /** Forgets an earlier copy that was in this place. */
  private UserRepository startAfresh() {
    UserRepository user = open();
    WorktreeLink.removeAllUnder(copy.work(), user.common);
    Disk.delete(copy.worktreeState());
    copy.writeBaseFiles(List.of());
    return user;
  }

  private UserRepository open() {
    return UserRepository.open(requireNonNull(workspace.path()), roots, commands);
  }

  private String requireIn(UserRepository user, @Nullable String commit) {
    return user.git
        .commitOf(requireNonNull(commit))
        .orElseThrow(
            () ->
                ErrorCode.REF_NOT_FOUND.exception(
                    "The repository at %s no longer has the commit %s, at which the session began. Fetch it there, and try again."
                        .formatted(workspace.path(), commit)));
  }

  private void supply(UserRepository user, String commit) {
    ObjectCopier objects = new ObjectCopier(user, copy);
    copy.writeBaseFiles(
        objects.copyBase(commit, gitDirectory).stream().map(path -> ".git/" + path).toList());
    List<String> cuts = objects.shallowCommits(List.of(commit));
    if (!cuts.isEmpty()) {
      Disk.writeAtomically(gitDirectory.resolve("shallow"), ObjectCopier.lines(cuts), false);
    }
  }

  private void makeRepository(UserRepository user, String commit, @Nullable String target) {
    Git git = Git.in(copy.work(), commands);
    git.run(
        "init", "--quiet", "--object-format=" + user.git.run("rev-parse", "--show-object-format"));
    supply(user, commit);
    boolean usesLfs =
        user.settings().get("filter.lfs.clean").isPresent()
            && git.ask("config", "filter.lfs.clean").isEmpty()
            && git.ask("lfs", "version").isPresent();
    Path config = gitDirectory.resolve("config");
    GitFiles.write(
        config,
        GitFiles.read(config)
            + GitFiles.asBytes(user.settingsForCopy(target))
            + (usesLfs ? LFS_FILTER : ""));
    copyPatterns(user);
    detachAt(git, commit);
    if (target != null) {
      new TargetBranch(copy, user, commands, commit, target).follow();
    }
  }

  /** Files whose LFS content cannot be had stay pointers, as they would without git-lfs. */
  private static void detachAt(Git git, String commit) {
    git.with("GIT_LFS_SKIP_DOWNLOAD_ERRORS", 1).run("checkout", "--quiet", "--detach", commit);
  }

  private void copyPatterns(UserRepository user) {
    Path own = UserRepository.realPathOf(Path.of(user.git.run("rev-parse", "--absolute-git-dir")));
    Map.of("info/exclude", user.common, "info/attributes", user.common, "info/sparse-checkout", own)
        .forEach(
            (name, directory) -> {
              if (user.mayRead(directory.resolve(name))) {
                GitFiles.write(gitDirectory.resolve(name), user.read(directory.resolve(name)));
              }
            });
  }
}
