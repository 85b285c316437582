package dev.drover.worker.workspace.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import dev.drover.model.event.Workspace;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.diff.WorkingTree;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.CommitWriter;
import dev.drover.worker.workspace.publish.LfsContent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps that a merge takes on a workspace's files, index and HEAD, in the agent's sandbox. */
final class Checkout {
  private static final String REFLOG_MESSAGE = "drover merge";
  private static final int MAX_SHALLOW_BYTES = 1 << 20;

  /**
   * A merge that waits for its conflicts to be resolved, as git itself notes one.
   *
   * @param other the commit that becomes the second parent, or HEAD if there is to be none
   */
  record Pending(String other, String message) {}

  /** One path in which two trees differ, as the second has it. */
  record Change(String path, String oldMode, String mode, String id) {
    /** The entry that makes this change to an index. */
    String entry() {
      return mode + " " + id + "\t" + path;
    }
  }

  final Git git;
  final SessionId session;
  private final PreparedCopy workspace;

  Checkout(PreparedCopy workspace) {
    this.workspace = workspace;
    this.session = workspace.copy().session;
    // No login enters a sandbox, so LFS content that comes in cannot be downloaded there.
    this.git = new LfsContent(workspace.git()).withFilter().with("GIT_LFS_SKIP_SMUDGE", 1);
  }

  Optional<String> head() {
    return git.commitOf("HEAD");
  }

  boolean hasInHead(String commit) {
    return git.isAncestor(commit, "HEAD");
  }

  /** Stores the files that a diff shows as a tree. */
  String writeFiles() {
    return WorkingTree.toCommit(git, workspace.copy().emptyTemporary()).write();
  }

  /** What differs between the session's base and the tree. */
  List<Change> changesIn(String tree, String... options) {
    return changes(orEmptyTree(workspace.metadata().base()), tree, options);
  }

  String orEmptyTree(@Nullable String commit) {
    return commit == null ? git.run("mktree") : commit;
  }

  /** With no commit, deletes the ref. */
  void setRef(String ref, @Nullable String commit) {
    if (commit == null) {
      git.run("update-ref", "-d", ref);
    } else {
      git.run("update-ref", ref, commit);
    }
  }

  List<Change> changes(String from, String to, String... options) {
    List<String> fields =
        FileNames.split(
            git.bytes(
                Stream.of(List.of("diff-tree", "-r", "-z"), List.of(options), List.of(from, to))
                    .flatMap(List::stream)
                    .toArray(String[]::new)));
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < fields.size(); i += 2) {
      String[] words = fields.get(i).substring(1).split(" ", -1);
      changes.add(new Change(fields.get(i + 1), words[0], words[1], words[3]));
    }
    return changes;
  }

  /** The index's entries that are in conflict, each as {@code <mode> <id> <stage>\t<path>}. */
  List<String> unmerged() {
    return FileNames.split(git.bytes("ls-files", "-z", "--unmerged"));
  }

  /** Puts entries into the index, in the form of {@code git update-index --index-info}. */
  void enter(List<String> entries) {
    enter(git, entries);
  }

  /** The entry that takes a path out of an index. {@code anyId} gives the length of an id. */
  static String removal(String path, String anyId) {
    return "0 " + "0".repeat(anyId.length()) + "\t" + path;
  }

  /** The tree with these entries. It changes neither the index nor a file. */
  String edited(String tree, List<String> entries) {
    Git aside = git.with("GIT_INDEX_FILE", workspace.copy().emptyTemporary().resolve("index"));
    aside.run("read-tree", tree);
    enter(aside, entries);
    return aside.run("write-tree");
  }

  /** A git with an empty index and no files, which changes nothing of the workspace's. */
  Git aside() {
    Path temporary = workspace.copy().emptyTemporary();
    return git.with("GIT_INDEX_FILE", temporary.resolve("index"))
        .with("GIT_WORK_TREE", Disk.privateDirectory(temporary.resolve("files")))
        .withSetting("core.sparseCheckout", "false");
  }

  /** Makes the index hold the commit, and the files' changes to it at these paths. */
  void stageOnly(String commit, String files, Predicate<String> isStaged) {
    List<String> entries =
        changes(commit, files).stream()
            .filter(change -> isStaged.test(change.path()))
            .map(Change::entry)
            .toList();
    stage(entries.isEmpty() ? commit : edited(commit, entries));
  }

  /** Makes the index hold the tree, which the files are at. */
  void stage(String tree) {
    git.run("reset", "--quiet", tree, "--", ":/");
    git.ask("update-index", "-q", "--ignore-submodules", "--refresh");
  }

  /** Takes the files and the index from the tree that the files are at to another. */
  void switchFiles(String from, String to) {
    stage(from);
    git.run("read-tree", "-m", "-u", from, to);
  }

  /** A worktree's target is the user's branch, so HEAD leaves it behind. */
  void moveHead(String commit) {
    moveHead(commit, REFLOG_MESSAGE);
  }

  /** With no commit, HEAD's branch is unborn again. */
  void moveHead(@Nullable String commit, String reflogMessage) {
    if (commit == null) {
      git.run("update-ref", "-d", "HEAD");
      return;
    }
    Base base = workspace.metadata().origin();
    boolean isOnUsers =
        workspace.metadata().workspace().kind() == Workspace.Kind.WORKTREE
            && base != null
            && git.branch().filter(branch -> branch.equals(base.target())).isPresent();
    git.run(
        "update-ref", isOnUsers ? "--no-deref" : "--deref", "-m", reflogMessage, "HEAD", commit);
  }

  /** A commit's whole message. */
  String message(String subject) {
    return subject
        + "\n\n"
        + CommitWriter.trailers(
            workspace.commands().identity().agent(), workspace.copy().commitTrailer())
        + "\n";
  }

  /**
   * A commit of the tree on those parents that no other one leads to. It is the parent itself if
   * that has this tree and is the only one.
   *
   * @param date by default, now
   */
  String commit(String tree, List<String> parents, String message, @Nullable Instant date) {
    List<String> distinct = parents.stream().distinct().toList();
    List<String> needed =
        distinct.stream()
            .filter(
                parent ->
                    distinct.stream()
                        .noneMatch(other -> !other.equals(parent) && git.isAncestor(parent, other)))
            .toList();
    if (needed.size() == 1 && git.run("rev-parse", needed.get(0) + "^{tree}").equals(tree)) {
      return needed.get(0);
    }
    List<String> command = new ArrayList<>(List.of("commit-tree", tree));
    needed.forEach(parent -> command.addAll(List.of("-p", parent)));
    return CommitWriter.committer(git, date)
        .withInput(message.getBytes(UTF_8))
        .run(command.toArray(String[]::new));
  }

  /** The commits whose parents the repository lacks. */
  List<String> shallow() {
    Path file = git.pathOf("shallow");
    return Files.isRegularFile(file) && file.toFile().length() <= MAX_SHALLOW_BYTES
        ? new String(Disk.read(file), UTF_8).lines().toList()
        : List.of();
  }

  /** Adds to {@link #shallow} those of the commits that the repository has. */
  void cutHistoryAt(List<String> commits) {
    List<String> known = shallow();
    List<String> more =
        commits.stream()
            .filter(commit -> !known.contains(commit) && git.commitOf(commit).isPresent())
            .toList();
    if (!more.isEmpty()) {
      String lines = String.join("\n", Stream.concat(known.stream(), more.stream()).toList());
      Disk.writeAtomically(git.pathOf("shallow"), (lines + "\n").getBytes(UTF_8), false);
    }
  }

  /** Empty also for a merge that the agent began. */
  Optional<Pending> pending() {
    Path message = git.pathOf("MERGE_MSG");
    if (!Files.isRegularFile(message) || message.toFile().length() > 64 << 10) {
      return Optional.empty();
    }
    String text = new String(Disk.read(message), UTF_8);
    return git.commitOf("MERGE_HEAD")
        .filter(other -> text.lines().anyMatch(workspace.copy().commitTrailer()::equals))
        .map(other -> new Pending(other, text));
  }

  void setPending(@Nullable Pending pending) {
    Path message = git.pathOf("MERGE_MSG");
    Path other = git.pathOf("MERGE_HEAD");
    if (pending == null) {
      Disk.delete(other);
      Disk.delete(message);
    } else {
      Disk.writeAtomically(message, pending.message().getBytes(UTF_8), false);
      Disk.writeAtomically(other, (pending.other() + "\n").getBytes(UTF_8), false);
    }
  }

  private static void enter(Git index, List<String> entries) {
    index.withInput(FileNames.join(entries)).run("update-index", "-z", "--index-info");
  }
}
