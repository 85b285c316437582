package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.Publication;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.WorkerRequest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against the current base, a session's changes are its own work: all of it, and nobody else's. */
class CurrentBaseTest {
  private static final String WORK = "echo x >mine; git add mine; git commit -qm mine";

  @TempDir private Path directory;
  @AutoClose private WorkerDisk disk;
  private Path repository;
  private Workspace workspace;
  private Path work;

  @BeforeEach
  void makeRepository() {
    disk = new WorkerDisk(directory, "w1", 1 << 20);
    repository = disk.repository(directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"git rebase -q main", "git merge -q main", "git merge -q --no-commit main 2>&1"})
  void takingInTheTargetMovesTheBase(String catchUp) {
    beginAndWork(Workspace.worktree(repository.toString()));
    String first = headOfTheRepository();
    someoneCommits("theirs");
    assertThat(changes(DiffScope.Base.CURRENT).base()).isEqualTo(first);

    disk.sh(work, catchUp);

    WorkspaceChanges changes = changes(DiffScope.Base.CURRENT);
    assertThat(changes.base()).isEqualTo(changes.currentBase()).isEqualTo(headOfTheRepository());
    assertThat(changes.firstBase()).isEqualTo(first);
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");
    assertThat(changed(DiffScope.Base.FIRST)).containsExactly("mine", "theirs");
  }

  @ParameterizedTest
  @ValueSource(strings = {"git pull -q --rebase", "git pull -q --no-rebase"})
  void aCloneThatCommitsOnTheTargetFollowsTheRemoteButNotItsOwnPush(String pull) {
    beginAndWork(Workspace.cloneOf(repository.toString()));
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");
    someoneCommits("theirs");

    disk.sh(work, pull);
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");

    disk.sh(repository, "git checkout -q --detach");
    disk.sh(work, "git push -q origin main");
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");
  }

  @Test
  void commitsOnTheUsersOwnBranchStayTheSessionsAfterItLeavesThatBranch() {
    beginAndWork(Workspace.directory(repository.toString()));
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");

    disk.sh(work, "git checkout -qb other");
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");
  }

  @Test
  void workThatTheTargetHasReceivedShowsUntilTheSessionBuildsOnLaterWork() {
    beginAndWork(Workspace.worktree(repository.toString()));
    disk.sh(repository, "git merge -q " + disk.sh(work, "git rev-parse HEAD"));
    someoneCommits("theirs");
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");

    disk.sh(work, "git rebase -q main; echo x >next");
    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("next");
  }

  @ParameterizedTest
  @ValueSource(strings = {"main", "fix"})
  void publishedWorkShowsOnceTheTargetHasIt(String branch) {
    beginAndWork(Workspace.cloneOf(repository.toString()));
    disk.sh(repository, "git checkout -q --detach");
    disk.sh(work, "echo x >loose");
    Publication asked = new Publication(branch, null, true);
    disk.ask(
        workspace,
        site -> new WorkerRequest.Publish(site, asked, false, null),
        WorkspacePublished.class);
    disk.sh(repository, "git branch -f main " + branch);

    disk.sh(work, "git add -A; git pull -q --ff-only");

    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("loose", "mine");
  }

  @Test
  void theDefaultBranchStandsInForADeletedTarget() {
    disk.sh(repository, "git branch feat");
    beginAndWork(Workspace.cloneOf(repository.toString()).withRef("feat"));
    someoneCommits("theirs");
    disk.sh(repository, "git branch -qD feat");

    disk.sh(work, "git fetch -q --prune; git rebase -q origin/main");

    assertThat(changed(DiffScope.Base.CURRENT)).containsExactly("mine");
  }

  @Test
  void withNothingToBranchFromTheFirstBaseStays() {
    beginAndWork(Workspace.worktree(repository.toString()));
    String first = headOfTheRepository();
    someoneCommits("theirs");
    disk.sh(work, "git checkout -q --orphan alone; git commit -qm alone");
    assertThat(changes(DiffScope.Base.CURRENT).base()).isEqualTo(first);

    disk.sh(repository, "git checkout -q --detach; git branch -qD main");
    assertThat(changes(DiffScope.Base.CURRENT).base()).isEqualTo(first);
  }

  private void beginAndWork(Workspace kind) {
    workspace = kind;
    work = disk.prepare(kind, null);
    disk.sh(work, WORK);
  }

  private void someoneCommits(String file) {
    disk.sh(repository, "echo y >%1$s; git add %1$s; git commit -qm %1$s".formatted(file));
  }

  private String headOfTheRepository() {
    return disk.sh(repository, "git rev-parse HEAD").strip();
  }

  private List<String> changed(DiffScope.Base base) {
    return changes(base).files().stream().map(ChangedFile::path).toList();
  }

  private WorkspaceChanges changes(DiffScope.Base base) {
    DiffScope scope = DiffScope.ALL.withBase(base);
    Blob list =
        disk.ask(workspace, site -> new WorkerRequest.Compare(site, scope, true), Blob.class);
    return Json.read(disk.blobs.read(list), WorkspaceChanges.class);
  }
}
