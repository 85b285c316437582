package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.redact.Secrets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a checkpoint holds of a workspace in any state, what it leaves out, and what it costs. */
class FaithfulCheckpointTest {
  private static final String STATE =
      "git status -s; git for-each-ref; git stash list; git ls-files -sv; git fsck --no-dangling 2>&1";

  @TempDir Path directory;
  @AutoClose private WorkerDisk a;
  @AutoClose private WorkerDisk b;
  private Path repository;
  private Workspace clone;

  @BeforeEach
  void start() {
    a = new WorkerDisk(directory, "a", 8 << 20);
    b = new WorkerDisk(directory, "b", 8 << 20);
    repository = a.repository(directory);
    clone = Workspace.cloneOf(repository.toString());
  }

  private void restoreWithNoRemote(String checkpoint) {
    Disk.delete(repository);
    b.prepare(clone, checkpoint);
  }

  private Checkpoints checkpoints() {
    return new Checkpoints(a.blobs.store(), WorkerDisk.SESSION);
  }

  private static List<String> warningsOf(WorkerDisk disk) {
    return disk.events.stream().filter(Notice.class::isInstance).map(Json::text).toList();
  }

  private List<String> changed(String id, Area from) {
    try (Checkpoint checkpoint = checkpoints().open(CheckpointId.parse(id))) {
      return checkpoint.differences(from, Area.WORK).stream()
          .map(Checkpoint.Difference::path)
          .toList();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git init -q app; echo x >app/main.c",
        "git init -q app; cd app; echo x >main.c; git add .; git commit -qm in; cd ..; git add -A 2>&-; git commit -qm out",
        "echo x >\"$(printf 'caf\\351.txt')\"; mkdir \"$(printf '\\377')\"; echo y >\"$(printf '\\377/a\\nb')\"; git add -A",
        "ln -s dir/ slash; ln -s dir//c.txt two; git add -A; git commit -qm links",
        "git checkout -qb side; echo s >a.txt; git commit -qam s; git checkout -q main; echo m >a.txt; git commit -qam m; ! git merge side",
        "echo 1 >>a.txt; git stash -q; echo 2 >>a.txt; git add a.txt; echo 3 >>a.txt; git rm -q b.txt; git tag -am t t; git gc -q",
        "git update-index --assume-unchanged a.txt; echo hidden >a.txt; echo f >ignored; git add -f ignored",
        "cp -p a.txt ~/was; echo ONE >a.txt; touch -r ~/was a.txt",
        "rm -rf .git dir; git init -qb other; git add .; git commit -qm anew"
      })
  void aCloneComesBackAsItWasWithTheRemoteGone(String work) {
    a.sh(a.prepare(clone, null), work);
    a.save("1-1");

    restoreWithNoRemote("1-1");

    String files =
        "find . -name .git -prune -o -printf '%p %M %l\\n' -type f -exec cksum {} + | LC_ALL=C sort;";
    String inner = "; if [ -d app ]; then cd app; " + STATE + "; fi";
    assertThat(b.sh(b.work, files + STATE + inner)).isEqualTo(a.sh(a.work, files + STATE + inner));
    assertThat(warningsOf(a)).isEmpty();
  }

  @Test
  void whatIsIgnoredFollowsTheRulesAsTheyChange() {
    a.sh(
        a.prepare(clone, null),
        "mkdir -p build/deep .venv; echo 1 >build/deep/out; echo 1 >kept; echo '*' >.venv/.gitignore; echo build/ >>.gitignore");
    a.save("1-1");
    a.sh(a.work, "git checkout -q .gitignore; mkdir -p .git/info; echo kept >>.git/info/exclude");
    a.save("1-2");

    assertThat(changed("1-1", Area.BASE)).containsExactly(".gitignore", "kept");
    assertThat(changed("1-2", Area.BASE)).containsExactly("build/deep/out");
    assertThat(b.prepare(clone, "1-2").resolve(".venv")).doesNotExist();
  }

  @Test
  void rulesThatIgnoreThemselvesStillHoldAfterARestoreAndAreNoChange() {
    a.sh(
        a.prepare(clone, null),
        "mkdir app; echo 1 >app/main; printf '.gitignore\\n*.out\\n' >app/.gitignore");
    a.save("1-1");

    assertThat(b.sh(b.prepare(clone, "1-1"), "echo 1 >app/a.out; git status -s -uall"))
        .isEqualTo("?? app/main\n");
    assertThat(changed("1-1", Area.BASE)).containsExactly("app/main");
  }

  @Test
  void noHookTokenOrProgramOfGitsIsKeptAndItsObjectsAreNotMasked() {
    a.secrets = Secrets.of(Map.of("KEY", "sk-0123456789abcdef"));
    a.sh(
        a.prepare(clone, null),
        """
        mkdir -p .git/hooks; echo 'touch ~/ran' >.git/hooks/post-checkout; git config core.fsmonitor ./run.sh
        git config http.extraHeader 'Authorization: token-1'; git config filter.lfs.smudge ./run.sh
        git remote add up https://me:token-2@example.invalid/a.git?key=token-3; git remote add x 'ext::./run.sh'
        git config core.autocrlf input; git config 'branch.a "b".description' 'one; two'
        echo sk-0123456789abcdef >key; git -c core.fsmonitor=false -c core.compression=0 add key""");
    a.save("1-1");

    restoreWithNoRemote("1-1");

    assertThat(b.sh(b.work, "git config --local --list; ls .git/hooks"))
        .contains(
            "core.autocrlf=input",
            "branch.a \"b\".description=one; two",
            "remote.up.url=https://example.invalid/a.git\n")
        .doesNotContain("token-", "run.sh", "post-checkout");
    assertThat(b.sh(b.work, "cat key")).startsWith("REDACTED");
    assertThat(b.sh(b.work, "git cat-file blob :key")).isEqualTo("sk-0123456789abcdef\n");
  }

  @Test
  void aRestoredWorkspacePointsAtNothingOfTheOriginals() {
    a.sh(
        a.prepare(clone, null),
        """
        git worktree add -q trees/one; echo w >trees/one/w; ln -s "$PWD/a.txt" whole
        git clone -q --shared . borrower; git worktree add -q ~/outside""");
    a.save("1-1");

    b.prepare(clone, "1-1");

    assertThat(
            b.sh(
                b.work,
                "grep -rlF --exclude-dir=logs '%s' . || true; readlink whole".formatted(a.work)))
        .isEqualTo(b.work + "/a.txt\n");
    assertThat(b.sh(b.work, "git -C trees/one status -s; git -C borrower log --format=%s"))
        .isEqualTo("?? w\nfirst\n");
    assertThat(warningsOf(a))
        .singleElement()
        .asString()
        .contains("worktrees/outside", "outside the workspace");
  }

  @Test
  void aFileThatIsTooLargeIsNamedOnceAndCostsOnlyItself() {
    a.sh(a.prepare(clone, null), "head -c 9000000 /dev/zero >dir/big; echo small >dir/small");
    a.save("1-1");
    a.sh(a.work, "echo more >>dir/small");
    a.save("1-2");
    a.at(
        requests -> {
          requests.discardIfSavedAs(CheckpointId.parse("1-2"));
          return null;
        });

    restoreWithNoRemote("1-2");

    assertThat(b.sh(b.work, "git status -s; cat dir/small"))
        .isEqualTo("?? dir/small\nsmall\nmore\n");
    assertThat(warningsOf(a))
        .singleElement()
        .asString()
        .contains("'dir/big'", "workspaces.checkpointLimit");
    assertThat(warningsOf(b)).singleElement().asString().contains("restored without 'dir/big'");
    assertThat(a.work.resolve("dir/big")).as("The only copy").exists();
  }

  @Test
  void aTurnStoresAboutWhatItChangedAlsoAfterARestore() {
    a.sh(
        a.prepare(clone, null),
        "head -c 5000000 /dev/urandom >big; mkdir many; cd many; seq 1000 | split -l 1 -a 3");
    a.save("1-1");
    a.sh(
        a.work,
        "{ echo first; cat big; } >shifted; mv shifted big; echo x >>many/xaaa; git commit -q --allow-empty -m m");
    assertThat(a.save("1-2").bytes()).isBetween(1L, 70_000L);

    b.sh(b.prepare(clone, "1-2"), "echo y >>many/xaab");
    assertThat(b.save("2-1").bytes()).isBetween(1L, 25_000L);
  }

  @Test
  void aWornOutGenerationIsReplacedAndThenCollected() {
    a.prepare(Workspace.SCRATCH, null);
    a.sh(a.work, "echo early >early");
    for (int turn = 1; turn <= 12; turn++) {
      a.sh(a.work, "seq -f 'turn %d line %%020g' 230000 >big".formatted(turn));
      a.save("1-" + turn);
    }

    checkpoints().collectGarbage(CheckpointId.parse("1-12"));

    assertThat(a.sh(directory, "ls blobs/sessions/s_1/checkpoints"))
        .doesNotContain("0-0.", "1-11.json");
    assertThat(b.fingerprint(b.prepare(Workspace.SCRATCH, "1-12")))
        .isEqualTo(a.fingerprint(a.work));
  }

  @Test
  void aTurnsChangesLeaveOutTheSetUpsAndThePersonsOwn() {
    Workspace own =
        Workspace.directory(repository.resolve("dir").toString()).withSetup("echo s >set-up");
    a.sh(repository, "echo mine >>dir/c.txt; echo elsewhere >>a.txt");
    Path work = a.prepare(own, null);
    a.sh(work, "echo 1 >one");
    a.save("1-1");
    a.sh(work, "echo mine >between");
    a.at(
        requests -> {
          requests.beginTurn(event -> {});
          return null;
        });
    a.sh(work, "rm c.txt");
    a.save("1-2");

    assertThat(changed("1-1", Area.TURN_START)).containsExactly("dir/one");
    assertThat(changed("1-2", Area.TURN_START)).containsExactly("dir/c.txt");
    assertThat(changed("1-2", Area.BASE))
        .containsExactly("dir/between", "dir/c.txt", "dir/one", "dir/set-up");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void format1IsWrittenUntilEveryServiceReadsTheNextAndBothRestore(boolean worktree) {
    Workspace workspace = worktree ? Workspace.worktree(repository.toString()) : clone;
    a.allReadFormat2 = false;
    a.sh(
        a.prepare(workspace, null),
        "echo 2 >>a.txt; git commit -qam second; rm -r dir; echo new >new");
    a.save("1-1");

    assertThat(b.fingerprint(b.prepare(workspace, "1-1"))).isEqualTo(a.fingerprint(a.work));
    b.sh(b.work, "git branch side; echo 3 >>a.txt; git stash -q");
    b.save("2-1");

    assertThat(
            Stream.of("1-1", "2-1").map(id -> checkpoints().manifest(CheckpointId.parse(id)).v()))
        .containsExactly(1, 2);
    assertThat(a.sh(a.prepare(workspace, "2-1"), STATE))
        .isEqualTo(b.sh(b.work, STATE))
        .contains("side", "stash@{0}");
  }

  @Test
  void aCheckpointThatIsGoneDoesNotStopTheNext() {
    a.sh(a.prepare(Workspace.SCRATCH, null), "echo 1 >one");
    a.save("1-1");
    Disk.delete(directory.resolve("blobs"));

    try (WorkerDisk restarted = new WorkerDisk(directory, "a", 8 << 20)) {
      restarted.save("2-1");
    }

    assertThat(b.prepare(Workspace.SCRATCH, "2-1").resolve("one")).hasContent("1");
  }
}
