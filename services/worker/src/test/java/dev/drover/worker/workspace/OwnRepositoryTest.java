package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.worker.workspace.WorktreeRig.Copy;
import dev.drover.worker.workspace.copy.LocalCopy;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Worktree sessions that have a repository of their own: restored, forked or sandboxed. */
class OwnRepositoryTest {
  private static final String WORK = "echo ours >ours; git add .; git commit -qm ours";
  private static final String MOVE_MAIN = "echo $$ >>moved; git add .; git commit -qm moved";
  private static final String HISTORY = "git log --format=%H; git fsck --no-dangling 2>&1; ls";

  /** Each makes {@code source} from the user's repository, which has a second commit. */
  private static final String KINDS =
      """
      source     | git clone -q --depth 1 "file://$PWD" ../source
      source     | git clone -q --bare . ../source
      source     | git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../source
      source     | git clone -q --shared . ../source
      source     | git worktree add -qb side ../source HEAD~
      source/dir | git clone -q . ../source
      source     | git init -qb main --object-format=sha256 ../source; cd ../source; echo >a; git add .; git commit -qm a
      """;

  @AutoClose private WorktreeRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new WorktreeRig(directory);
  }

  private Copy restored() {
    Copy first = rig.copyOn("a").started();
    first.turn(WORK);
    return first.movedTo("b");
  }

  private void useSource(String path, String script) {
    rig.user("echo two >a.txt; git commit -qam second; " + script);
    rig.use(path);
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', textBlock = KINDS)
  void anyKindOfRepositoryCanBeRestoredFrom(String path, String script) {
    useSource(path, script);
    Copy first = rig.copyOn("a").started();
    first.turn(WORK);

    Copy restored = first.movedTo("b");
    assertThat(restored.sh("git status -s; git gc -q;" + HISTORY)).isEqualTo(first.sh(HISTORY));
    assertThat(restored.sh("find .git -name alternates -o -type f -links +1")).isEmpty();
  }

  @Tag("tools")
  @ParameterizedTest
  @CsvSource(delimiter = '|', textBlock = KINDS)
  void anyKindOfRepositoryCanBeSandboxed(String path, String script) {
    useSource(path, script);
    Copy copy = rig.copyOn("a").sandboxed().started();

    assertThat(copy.sh("git status -s; git fsck 2>&1; git log --format=%H"))
        .isEqualTo(rig.user("git log --format=%H"));
    copy.turn(WORK);
    assertThat(rig.copyOn("b").sandboxed().restoredFrom(copy.checkpoint).sh(HISTORY))
        .isEqualTo(copy.sh(HISTORY));
  }

  @Test
  @Tag("tools")
  void aSandboxGetsTheTargetAndHarmlessSettingsAndNothingElseOfTheUsers() {
    rig.user(
        """
        git checkout -qb secret; git commit -q --allow-empty -m private; git checkout -q main
        git remote add origin https://me:private@example.com/app.git; git update-ref refs/remotes/origin/main HEAD
        git config --global user.name 'Ada "L"'; git config core.autocrlf input; echo local >.git/info/exclude
        git config http.extraHeader private; git config alias.st '!private'""");
    String users = rig.user(WorktreeRig.CHECKSUMS);
    Copy copy = rig.copyOn("a").sandboxed().started();
    copy.turn(WORK);

    assertThat(
            copy.sh(
                    """
                    git for-each-ref --format='%(refname)'; git remote get-url origin; git check-ignore local
                    command git config user.name; git config core.autocrlf""")
                .lines())
        .containsExactly(
            "refs/heads/main",
            "refs/remotes/origin/main",
            "https://example.com/app.git",
            "local",
            "Ada \"L\"",
            "input");
    assertThat(copy.sh("git cat-file --batch-all-objects --batch; cat .git/config"))
        .doesNotContain("private");
    assertThat(rig.user(WorktreeRig.CHECKSUMS)).isEqualTo(users);

    rig.user(MOVE_MAIN);
    assertThat(copy.turn("git rebase -q main; git log --format=%s"))
        .isEqualTo("ours\nmoved\nfirst\n");
  }

  @Test
  @Tag("tools")
  void aSandboxGetsLfsContentAlsoOfAMovedTarget() {
    rig.user(
        "git lfs install --skip-repo >/dev/null; git lfs track '*.bin' >/dev/null; echo base >a.bin; git add .; git commit -qm lfs");
    Copy copy = rig.copyOn("a").sandboxed().started();
    rig.user("echo moved >b.bin; git add .; git commit -qm moved");

    assertThat(copy.turn("git merge -q main; cat a.bin b.bin")).isEqualTo("base\nmoved\n");
  }

  @Test
  @Tag("tools")
  void aLinkInASandboxedRepositoryLeadsNoObjectsOutOfIt() {
    Path outside = rig.directory.resolve("outside");
    rig.user("mkdir '%s'".formatted(outside));
    Copy copy = rig.copyOn("a").sandboxed().started();
    copy.sh(
        "git pack-objects -q --all --stdout </dev/null >../tmp/all; mv .git/objects/pack ../tmp; git unpack-objects -q <../tmp/all; ln -s '%s' .git/objects/pack"
            .formatted(outside));
    rig.user(MOVE_MAIN);

    copy.beginTurn();
    assertThat(outside).isEmptyDirectory();
    assertThat(copy.disk.events.toString()).contains("leads out of its sandbox");
  }

  @Test
  void theTargetAndItsRemoteTrackingRefFollowTheUsersEvenThroughARewriteAndARestore() {
    Copy copy = restored();
    String tips = "git rev-parse main origin/main";
    rig.user(MOVE_MAIN + "; git update-ref refs/remotes/origin/main HEAD~");
    assertThat(copy.turn("git rebase -q main;" + tips)).isEqualTo(rig.user(tips));

    rig.user("git commit -q --amend -m amended; git update-ref refs/remotes/origin/main HEAD");
    assertThat(copy.movedTo("c").turn("git fsck --no-dangling 2>&1;" + tips))
        .isEqualTo(rig.user(tips));
  }

  @Test
  void aTargetThatTheSessionHasMovedIsTheSessionsAlsoAfterARestore() {
    Copy copy = restored();
    String ours = copy.turn("git branch -f main HEAD; git rev-parse main");
    rig.user(MOVE_MAIN);

    assertThat(copy.turn("git rev-parse main")).isEqualTo(ours);
    assertThat(copy.movedTo("c").turn("git rev-parse main")).isEqualTo(ours);
  }

  @Test
  void aTargetThatIsCheckedOutWaitsUntilItIsNot() {
    Copy copy = restored();
    copy.turn("git checkout -q main");
    rig.user(MOVE_MAIN);

    assertThat(copy.turn("git status -s; git log --format=%s; git checkout -q --detach"))
        .isEqualTo("first\n");
    assertThat(copy.turn("git log --format=%s main")).isEqualTo("moved\nfirst\n");
  }

  @Test
  void theTargetFollowsAShallowFetch() {
    useSource("source", "git clone -q --depth 1 \"file://$PWD\" ../source");
    Copy copy = restored();
    rig.user(
        "(cd '../my repo'; %s; %1$s); git fetch -q --depth 1; git reset -q --hard origin/main"
            .formatted(MOVE_MAIN));

    assertThat(copy.turn("git fsck --no-dangling 2>&1; git log --format=%H main"))
        .isEqualTo(rig.user("git rev-parse main"));
  }

  @ParameterizedTest
  @CsvSource({"feature, feature", "origin/release, release", "v1, main", "HEAD~0, main"})
  void theTargetIsTheRefsBranchOrElseTheUsers(String ref, String target) {
    rig.user("git branch feature; git tag v1; git update-ref refs/remotes/origin/release HEAD");
    rig.workspace = rig.workspace.withRef(ref);
    Copy copy = rig.copyOn("a").started();

    LocalCopy local = new LocalCopy(copy.root.getParent(), WorkerDisk.SESSION);
    assertThat(local.metadata().orElseThrow().origin().target()).isEqualTo(target);
  }

  @Test
  void aRestoreSaysSoIfTheCommitOrThePathIsGone() {
    Copy first = rig.copyOn("a").started();
    first.turn(WORK);
    String base = rig.user("git rev-parse HEAD; rm -rf .git; git init -q").strip();
    assertThatThrownBy(() -> first.movedTo("b"))
        .hasMessageContaining("no longer has the commit " + base);

    rig.user("rm -rf \"$PWD\"");
    assertThatThrownBy(() -> first.movedTo("c")).hasMessageContaining("my repo does not exist");
  }
}
