package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.CheckpointId;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.WorktreeRig.Copy;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worktree that no agent works in leaves the user's {@code git worktree list}, with its work. */
class WorktreeListTest {
  private static final String WORK =
      """
      git -c protocol.file.allow=always submodule -q update --init; (cd lib; echo x >x; git add x; git commit -qm inside)
      git checkout -qb fix; echo two >>a.txt; git commit -qam second; echo aside >b.txt; git stash -q
      echo staged >new; git add new; echo built >ignored
      git worktree add -qb side side; git -C side commit -q --allow-empty -m side""";
  private static final String STATE =
      """
      for d in . lib side; do git -C $d status -sb --ignored; git -C $d log --format=%H; git -C $d fsck --no-dangling 2>&1; done
      git stash show -p; git show :new; cat ignored""";

  @AutoClose private WorktreeRig rig;
  private Copy copy;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new WorktreeRig(directory);
    rig.user(
        """
        git init -qb main ../lib; git -C ../lib commit -q --allow-empty -m lib
        git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; git commit -qm submodule""");
    copy = rig.copyOn("a").started();
  }

  @Test
  void aStoppedSessionKeepsItsWorkWhateverTheUserThenDoes() {
    copy.turn(WORK);
    String before = copy.sh(STATE);
    String refs = rig.user("git for-each-ref");
    assertThat(rig.listedWorktrees()).hasSize(2);

    copy.job(WorkspaceRequests::unlinkWorktree);
    copy.job(WorkspaceRequests::unlinkWorktree);

    assertThat(rig.listedWorktrees()).isEmpty();
    assertThat(rig.user("git for-each-ref")).isEqualTo(refs);
    rig.user("git checkout -q fix; rm -rf .git");
    assertThat(copy.sh(STATE)).isEqualTo(before);
  }

  @Test
  void aStoppedSessionsCopyStillGoesWhenItsTimeIsUp() {
    copy.turn(WORK);
    rig.user("git commit -q --allow-empty -m later; git branch later; git config user.name Later");
    copy.job(WorkspaceRequests::unlinkWorktree);
    copy.sh("echo as publishing leaves one | git hash-object -w --stdin");

    copy.job(requests -> requests.discardIfSavedAs(CheckpointId.parse(copy.checkpoint)));
    assertThat(copy.root).doesNotExist();
  }

  @Test
  @Tag("tools")
  void aStoppedSessionKeepsItsLfsContentAndStillExpires() {
    rig.user(
        "git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null; echo base >a.bin; git add .; git commit -qm lfs");
    Copy large = rig.copyOn("b").started();
    large.turn("echo ours >b.bin; git add b.bin");
    large.job(WorkspaceRequests::unlinkWorktree);
    assertThat(
            large.sh(
                "for f in a b; do git show :$f.bin | git lfs smudge; done; rm -rf .git/lfs/tmp"))
        .isEqualTo("base\nours\n");

    large.job(requests -> requests.discardIfSavedAs(CheckpointId.parse(large.checkpoint)));
    assertThat(large.root).doesNotExist();
  }

  @Test
  void anUnlinkingThatWasCutShortIsFinishedAtTheNextUse() {
    String before = copy.turn(WORK + ";" + STATE);
    // The last step before the new directory moves in fails.
    copy.sh("rm ../base-files; mkdir -p ../base-files/in-the-way");
    assertThatThrownBy(() -> copy.job(WorkspaceRequests::unlinkWorktree))
        .hasMessageContaining("base-files");
    Disk.delete(copy.root.resolve("base-files"));

    assertThat(copy.restoredFrom(copy.checkpoint).sh(STATE)).isEqualTo(before);
    assertThat(rig.listedWorktrees()).isEmpty();
  }

  @Test
  void anExpiredCopyLeavesTheList() {
    copy.turn(WORK);
    rig.user("git commit -q --allow-empty -m later; git branch later; git config user.name Later");

    copy.job(requests -> requests.discardIfSavedAs(CheckpointId.parse(copy.checkpoint)));
    assertThat(copy.root).doesNotExist();
    assertThat(rig.listedWorktrees()).isEmpty();
  }

  @Test
  void aDeletedSessionTakesTheWorktreesThatItsAgentAddedAndNoOthers() {
    Copy other = rig.copyOn("b").started();
    copy.turn(WORK + "; git worktree add -q --detach ../beside; git worktree lock side");

    copy.job(WorkspaceRequests::erase);
    assertThat(rig.listedWorktrees()).containsExactly(other.work.toString());
  }

  @Test
  void aCopyThatARestoreReplacesLeavesTheList() {
    copy.turn("echo one >x");
    Copy elsewhere = copy.movedTo("b");
    elsewhere.turn("echo two >x");

    copy.restoredFrom(elsewhere.checkpoint);
    assertThat(copy.work.resolve("x")).hasContent("two");
    assertThat(copy.disk.events).isEmpty();
    assertThat(rig.listedWorktrees()).isEmpty();
  }

  @Test
  void aCopyThatIsMovedAsideLeavesTheListAndStillWorks() {
    copy.turn("echo one >x");
    Copy elsewhere = copy.movedTo("b");
    elsewhere.turn("echo two >x");
    copy.beginTurn();
    String lostTurn = copy.sh(WORK + ";" + STATE);

    copy.restoredFrom(elsewhere.checkpoint);
    assertThat(rig.listedWorktrees()).isEmpty();
    assertThat(copy.sh("cd ../unsaved-*;" + STATE)).isEqualTo(lostTurn);
  }

  @Test
  @Tag("tools")
  void aSandboxedWorktreeOfAnEarlierReleaseGetsARepositoryOfItsOwn() {
    rig.user("git branch secret $(git commit-tree -m private -p HEAD HEAD^{tree})");
    String before = copy.sh(WORK + "; git tag v2;" + STATE);
    // As the earlier release left it.
    Disk.delete(copy.root.resolve("worktree"));
    copy.sh("sed -i 's/\"origin\":/\"unknown\":/' ../copy.json; rm ../base-files");

    copy.sandboxed().started();

    assertThat(copy.sh(STATE)).isEqualTo(before);
    assertThat(copy.sh("git tag; git log --all --format=%s; find .git -type f -links +1").lines())
        .containsExactlyInAnyOrder(
            copy.sh("echo v2; git log --format=%s side stash --").lines().toArray(String[]::new));
    assertThat(rig.listedWorktrees()).isEmpty();
    rig.user("git commit -q --allow-empty -m moved");
    assertThat(copy.turn("git log -1 --format=%s main")).isEqualTo("moved\n");
  }

  @Test
  @Tag("tools")
  void aSandboxCannotClaimAnotherSessionsWorktree() {
    String link = copy.turn("git commit -q --allow-empty -m private; cat .git");
    Copy sandboxed = rig.copyOn("b").sandboxed().started();
    sandboxed.sh("rm -rf .git; echo '%s' >.git".formatted(link.strip()));

    sandboxed.started().beginTurn();
    assertThat(sandboxed.work.resolve(".git")).isRegularFile();
    assertThat(rig.listedWorktrees()).containsExactly(copy.work.toString());
  }
}
