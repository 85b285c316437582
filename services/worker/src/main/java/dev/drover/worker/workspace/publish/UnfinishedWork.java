package dev.drover.worker.workspace.publish;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses to publish a repository whose commit would be wrong: it would hold conflict markers or
 * half of an operation, or lack work that is only in a submodule.
 */
public final class UnfinishedWork {
  /** A git command that has stopped halfway, and the file in the git directory that shows it. */
  private record Operation(String marker, String name, String end) {}

  /** A single revert is not among them, as its result is the whole change. */
  private static final List<Operation> OPERATIONS =
      List.of(
          new Operation("rebase-merge", "a rebase", "git rebase --abort"),
          new Operation("rebase-apply/applying", "git am", "git am --abort"),
          new Operation("rebase-apply", "a rebase", "git rebase --abort"),
          new Operation("MERGE_HEAD", "a merge", "git merge --abort"),
          new Operation("CHERRY_PICK_HEAD", "a cherry-pick", "git cherry-pick --abort"),
          new Operation("sequencer/todo", "a series of picks or reverts", "git cherry-pick --quit"),
          new Operation("BISECT_START", "a bisection", "git bisect reset"));

  /** A directory or a gitlink of a tree. */
  private record TreeEntry(boolean isGitlink, String object, String path) {
    static TreeEntry parse(String line) {
      String[] fields = line.split("[ \t]", 4);
      return new TreeEntry(fields[1].equals("commit"), fields[2], fields[3]);
    }
  }

  private final Git git;
  private final Path top;
  private final String prefix;

  /** {@code git} runs at the top of the workspace's repository. */
  public UnfinishedWork(Git git) {
    this(git, git.directory(), "");
  }

  private UnfinishedWork(Git git, Path top, String prefix) {
    this.git = git;
    this.top = top;
    this.prefix = prefix;
  }

  /** Refuses a conflict or an operation in progress. What git cannot read has neither. */
  public void checkSettled() {
    Optional<Path> gitDirectory = git.ask("rev-parse", "--absolute-git-dir").map(Path::of);
    if (gitDirectory.isEmpty()) {
      return;
    }
    Optional<Operation> operation =
        OPERATIONS.stream()
            .filter(each -> Files.exists(gitDirectory.get().resolve(each.marker())))
            .findFirst();
    List<String> conflicts =
        git.ask("ls-files", "-z", "--unmerged").stream()
            .flatMap(entries -> Stream.of(entries.split("\0")))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> prefix + entry.substring(entry.indexOf('\t') + 1))
            .toList();
    if (!conflicts.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "There are unresolved conflicts in %s. Have them resolved and marked with git add%s."
              .formatted(
                  PathList.of(conflicts),
                  operation.map(each -> ", and " + each.name() + " finished").orElse("")));
    }
    if (operation.isPresent()) {
      throw ErrorCode.CONFLICT.exception(
          "%s is in the middle of %s. Have it finished, or ended with %s."
              .formatted(
                  prefix.isEmpty() ? "The workspace" : "The repository " + PathList.of(prefix),
                  operation.get().name(),
                  operation.get().end()));
    }
  }

  /**
   * Checks the nested repositories and the submodules of a tree, as far as they are in the
   * workspace. A submodule's commit that one of the {@code bases} names is not the session's work.
   */
  void checkInnerRepositories(String tree, List<String> bases, Path workspace) {
    for (String line : FileNames.split(git.bytes("ls-tree", "-rdz", "--full-tree", tree))) {
      TreeEntry entry = TreeEntry.parse(line);
      Path directory = FileNames.resolve(top, entry.path());
      if (!directory.startsWith(workspace)) {
        continue;
      }
      String path = prefix + entry.path();
      if (Files.exists(directory.resolve(".git"), NOFOLLOW_LINKS)) {
        String name = FileNames.display(FileNames.of(directory));
        Git innerGit = git.with("GIT_DIR", name + "/.git").with("GIT_WORK_TREE", name);
        UnfinishedWork inner = new UnfinishedWork(innerGit, directory, path + "/");
        inner.checkSettled();
        if (entry.isGitlink()) {
          List<String> before = commitsAt(entry.path(), bases);
          inner.checkCommitted(path);
          inner.checkPushed(path, entry.object(), before);
          inner.checkInnerRepositories(entry.object(), before, workspace);
        }
      } else if (entry.isGitlink() && holdsFiles(directory)) {
        throw ErrorCode.CONFLICT.exception(
            "The submodule %s is not checked out, so no commit can hold the files in its directory. Have them moved elsewhere."
                .formatted(PathList.of(path)));
      }
    }
  }

  private List<String> commitsAt(String path, List<String> bases) {
    return bases.stream()
        .flatMap(base -> git.ask("rev-parse", "--verify", "--quiet", base + ":" + path).stream())
        .toList();
  }

  private void checkCommitted(String submodule) {
    List<String> changed =
        FileNames.split(
                new LfsContent(git)
                    .withFilter()
                    .bytes("status", "-z", "--no-renames", "-unormal", "--ignore-submodules=none"))
            .stream()
            .map(entry -> prefix + entry.substring("XY ".length()))
            .toList();
    if (!changed.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "The submodule %s has uncommitted work, which the branch would lack: %s. Have it committed and pushed in the submodule, or discarded."
              .formatted(PathList.of(submodule), PathList.of(changed)));
    }
  }

  private void checkPushed(String submodule, String commit, List<String> before) {
    if (!isReachable(commit, before.stream()) && !isReachable(commit, tipsOfOrigin())) {
      throw ErrorCode.CONFLICT.exception(
          "The submodule %s is at %s, which is pushed nowhere, so nobody could check the branch out. Have that commit pushed from the submodule."
              .formatted(PathList.of(submodule), commit));
    }
  }

  /** From a remote's branch as it was last fetched, or from one of the tips. */
  private boolean isReachable(String commit, Stream<String> tips) {
    String revisions = String.join("\n^", Stream.concat(Stream.of(commit), tips).toList()) + "\n";
    return git.withInput(FileNames.encode(revisions))
        .run("rev-list", "-1", "--ignore-missing", "--stdin", "--not", "--remotes")
        .isEmpty();
  }

  /** A tag, or a push to a URL, leaves no remote-tracking branch. */
  private Stream<String> tipsOfOrigin() {
    return git.ask("ls-remote", "origin").orElse("").lines().map(line -> line.split("\t", 2)[0]);
  }

  private static boolean holdsFiles(Path directory) {
    return Files.isDirectory(directory, NOFOLLOW_LINKS) && !Disk.children(directory).isEmpty();
  }
}
