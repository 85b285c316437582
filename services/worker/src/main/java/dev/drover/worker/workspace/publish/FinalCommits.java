package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The commits that hold a stopped session's work on one branch. That work no longer changes, so any
 * worker that finds one of them on the branch has nothing to add, even if its own copy has a file
 * more or less than the checkpoint.
 *
 * <p>Two workers may publish at once. Each commit therefore has a mark of its own in the blob
 * store, which no other write can undo.
 */
final class FinalCommits {
  private final ObjectStore store;
  private final Git git;
  private final String folder;

  /** Holds the tree that this copy had when it last published to the branch. */
  private final Path lastTree;

  FinalCommits(ObjectStore store, Git git, LocalCopy copy, String branch) {
    this.store = store;
    this.git = git;
    this.folder = Blobs.folderOf(copy.session) + "published/" + Ids.digest(branch) + "/";
    this.lastTree = copy.cache().resolve("published-" + Ids.digest(branch));
  }

  /** Call it before the branch moves. */
  void add(String commit) {
    store.put(folder + commit, new byte[0]);
  }

  /** For a commit that replaces the others. */
  void keepOnly(String commit) {
    all().stream()
        .filter(other -> !other.equals(commit))
        .forEach(other -> store.delete(folder + other));
  }

  boolean contains(String commit) {
    return all().contains(commit);
  }

  /**
   * The commit that is on the branch already, perhaps below what others have added since. Origin's
   * wins, unless the local one can be pushed on top of it.
   */
  Optional<String> on(BranchRules.Tips tips) {
    List<String> commits = all();
    String remote = tips.remote();
    return newestIn(tips.local(), commits)
        .filter(local -> remote == null || git.isAncestor(remote, local))
        .or(() -> newestIn(remote, commits));
  }

  /** Whether a person has changed this copy's files since it last published to the branch. */
  boolean isEdited(String tree) {
    return Files.exists(lastTree) && !new String(Disk.read(lastTree), UTF_8).equals(tree);
  }

  void notePublished(String tree) {
    Disk.writeAtomically(lastTree, tree.getBytes(UTF_8), false);
  }

  private Optional<String> newestIn(@Nullable String tip, List<String> commits) {
    return commits.stream()
        .filter(commit -> tip != null && git.isAncestor(commit, tip))
        .reduce((one, other) -> git.isAncestor(one, other) ? other : one);
  }

  private List<String> all() {
    List<String> commits = new ArrayList<>();
    store.list(folder, mark -> commits.add(mark.key().substring(folder.length())));
    return commits;
  }
}
