package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.worker.workspace.WorktreeRig.Copy;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.worktree.LinkedWorktree;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a checkpoint takes of a linked worktree's repository, and what it leaves to the user. */
class LinkedWorktreeTest {
  private static final String REFS = "git for-each-ref --format='%(refname)'";
  private static final String STATE =
      """
      git rev-parse HEAD --symbolic-full-name HEAD; git status --porcelain=v2; git ls-files -s
      git log -g --format='%H %gs' HEAD; git fsck --no-dangling 2>&1""";
  private static final String SECRET_BRANCH =
      "git checkout -qb secret; echo private >private; git add .; git commit -qm secret; git checkout -q main";

  @AutoClose private WorktreeRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new WorktreeRig(directory);
  }

  /** What any repository of its own must be able to say. */
  private static String allContentOf(Copy copy) {
    return copy.sh(
        "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'; cat .git/config");
  }

  @Test
  void theSessionsBranchesTagsAndStashComeBackAndNoneOfTheUsers() {
    rig.user(SECRET_BRANCH + "; git config branch.secret.description private; git tag v1");
    rig.user("echo private >a.txt; git stash -q");
    Copy first = rig.copyOn("a").started();
    first.turn(
        """
        git checkout -qb fix; echo two >>a.txt; git commit -qam second; git tag -am note v2
        git branch kept HEAD~; git branch "$(printf 'caf\\351')"
        git checkout -q --detach; echo mine >b.txt; git stash -q; echo staged >new; git add new""");
    rig.user("git branch between; echo private >b.txt; git stash -q");
    first.beginTurn();
    rig.user("git checkout -qb during; git checkout -q main; echo private >run.sh; git stash -q");
    rig.user("git branch pushed $(git commit-tree -m private -p HEAD HEAD^{tree})");
    first.endTurn();

    Copy restored = first.movedTo("b");
    assertThat(restored.work.resolve(".git")).isDirectory();
    assertThat(restored.sh(STATE)).isEqualTo(first.sh(STATE));
    assertThat(restored.sh(REFS + " | tr '\\351' e").lines())
        .containsExactly(
            "refs/heads/cafe",
            "refs/heads/fix",
            "refs/heads/kept",
            "refs/heads/main",
            "refs/stash",
            "refs/tags/v2");
    assertThat(restored.sh("git stash list | wc -l; git show stash:b.txt")).isEqualTo("1\nmine\n");
    assertThat(allContentOf(restored)).contains("second").doesNotContain("private", "secret");
  }

  @Test
  void sessionsThatRunAtOnceKeepOnlyTheirOwn() {
    Copy one = rig.copyOn("a").started();
    Copy other = rig.copyOn("b").started();
    one.sh("touch -d '1 hour ago' b.txt");
    one.beginTurn();
    other.turn(
        "echo theirs >b.txt; git stash -q; git checkout -qb theirs; git commit -q --allow-empty -m theirs; git tag their-tag");
    one.sh("echo ours >a.txt; git stash -q; git branch ours");
    one.endTurn();

    Copy restored = one.movedTo("c");
    assertThat(restored.sh(REFS).lines())
        .containsExactly("refs/heads/main", "refs/heads/ours", "refs/stash");
    assertThat(allContentOf(restored)).contains("ours").doesNotContain("theirs");
  }

  @Test
  void aBranchFromAWorktreeThatTheAgentRemovedIsKeptAndOneFromAStoppedSessionIsNot() {
    Copy first = rig.copyOn("a").started();
    first.beginTurn();
    Copy other = rig.copyOn("b").started();
    other.turn("git checkout -qb theirs; git commit -q --allow-empty -m theirs");
    other.job(WorkspaceRequests::unlinkWorktree);
    other.sh("mv ../../s_1 '%s'".formatted(first.root.resolveSibling("s_2")));
    first.sh(
        """
        git worktree add -qb inside inside; git -C inside commit -q --allow-empty -m inside; git worktree remove inside
        git worktree add -qb beside ../beside; git -C ../beside commit -q --allow-empty -m beside""");
    first.endTurn();

    assertThat(first.movedTo("c").sh("git for-each-ref --format='%(refname:short) %(subject)'"))
        .isEqualTo("beside beside\ninside inside\nmain first\n");
  }

  @Test
  void aBranchThatTheUserTakesOverStaysWhereTheSessionLeftIt() {
    Copy first = rig.copyOn("a").started();
    first.turn(
        "git checkout -qb fix; git commit -q --allow-empty -m ours; git checkout -q --detach; git branch gone");
    rig.user("git checkout -q fix; git commit -q --allow-empty -m private");
    first.turn("git branch -qD gone");

    Copy restored = first.movedTo("b");
    assertThat(restored.sh(REFS + "; git log -1 --format=%s fix"))
        .isEqualTo("refs/heads/fix\nrefs/heads/main\nours\n");
    assertThat(allContentOf(restored)).doesNotContain("private");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "! git merge other~ | git commit -qam merged; git cat-file -e HEAD^2",
        "! git cherry-pick other~ other | git add .; git cherry-pick --continue; test -f later",
        "git checkout -q other; ! git rebase HEAD@{1} | git add .; git rebase --continue; test -f later",
        "echo x >b.txt; ! git rebase --autostash other | git rebase --abort; grep x b.txt",
        "git bisect start other main | git bisect bad; git bisect reset",
        "git update-index --split-index; echo x >x; git add x | git commit -qm x"
      })
  void anUnfinishedOperationGoesOnAfterARestore(String begin, String finish) {
    rig.user(
        """
        git checkout -qb other; echo theirs >a.txt; git commit -qam theirs
        echo >later; git add .; git commit -qm later; git checkout -q main""");
    Copy first = rig.copyOn("a").started();
    first.turn("echo ours >a.txt; git commit -qam ours; " + begin);

    Copy restored = first.movedTo("b");
    assertThat(restored.sh(STATE)).isEqualTo(first.sh(STATE));
    restored.sh("export GIT_EDITOR=true; " + finish);

    first.turn("export GIT_EDITOR=true; " + finish);
    String inProgress = "git status | grep -ci 'in progress\\|currently [rbc]\\|unmerged' || :";
    assertThat(first.movedTo("c").sh(inProgress)).isEqualTo("0\n");
  }

  @Test
  void aWorktreeAndASubmoduleInsideComeBackAndShareNothingWithTheOriginal() {
    rig.user(
        """
        git init -qb main ../lib; git -C ../lib commit -q --allow-empty -m lib
        git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib; git commit -qm submodule""");
    Copy first = rig.copyOn("a").started();
    first.turn(
        """
        git -c protocol.file.allow=always submodule -q update --init; cd lib; echo x >x; git add x; git commit -qm inside; echo y >y; cd ..
        git worktree add -qb side side; cd side; git commit -q --allow-empty -m side; echo z >z; git add z""");
    String all = "for d in . lib side; do (cd $d; " + STATE + "); done";
    String before = first.sh(all);
    String users = rig.user(WorktreeRig.CHECKSUMS);

    Copy fork = first.movedTo("b");
    assertThat(fork.sh(all)).isEqualTo(before);
    assertThat(
            fork.sh(
                    "for d in . lib side; do git -C $d rev-parse --absolute-git-dir --show-toplevel; done")
                .lines())
        .allMatch(path -> Path.of(path).startsWith(fork.work));
    fork.turn(
        """
        git -c protocol.file.allow=always submodule -q update --init --force; git -C side commit -qm more; git branch -f main HEAD~
        git -C lib checkout -qb forked; git stash -qu; git config user.name Fork; git worktree prune; git gc -q""");

    assertThat(rig.user(WorktreeRig.CHECKSUMS)).isEqualTo(users);
    assertThat(first.sh(all)).isEqualTo(before);
    assertThat(rig.listedWorktrees()).allMatch(path -> Path.of(path).startsWith(first.work));
  }

  @Test
  void aWorktreeThatTheUsersRepositoryHasDroppedKeepsItsCommits() {
    Copy first = rig.copyOn("a").started();
    first.turn("echo two >>a.txt; git commit -qam second");
    rig.user("rm -r .git/worktrees; git gc -q --prune=now");
    first.turn("echo later >later");

    assertThat(first.movedTo("b").sh("git log --format=%s; git status -s"))
        .isEqualTo("second\nfirst\n?? later\n");
  }

  @Test
  void aCheckpointWritesNothingToTheUsersRepository() {
    Copy first = rig.copyOn("a").started();
    first.beginTurn();
    first.sh("echo two >>a.txt; git commit -qam second; echo x >x; git add x; echo y >y");
    String times = "find .git -printf '%p %T@\\n' | sort";
    String before = rig.user(times);
    first.endTurn();
    assertThat(rig.user(times)).isEqualTo(before);
  }

  @Test
  void aTurnThatLeavesGitAloneCostsTheExportOneCallAndNoWrite() {
    Copy first = rig.copyOn("a").started();
    first.turn("git checkout -qb fix; echo two >>a.txt; git commit -qam second; git tag v2");
    String times = "find ../worktree/git -type f -printf '%p %T@\\n' | sort";
    String before = first.sh(times);
    first.beginTurn();
    first.sh("echo three >>a.txt; git config --global trace2.normalTarget ~/calls");

    LocalCopy copy = new LocalCopy(first.root.getParent(), WorkerDisk.SESSION);
    LocalCopy.Metadata metadata = copy.metadata().orElseThrow();
    Git git = copy.git(metadata, first.disk.commands());
    LinkedWorktree.of(copy, metadata, git).orElseThrow().turnEnded();
    LinkedWorktree.export(copy, metadata, git);

    assertThat(first.sh("grep -c ' start ' ~/calls")).isEqualTo("1\n");
    assertThat(first.sh(times)).isEqualTo(before);
  }

  @Test
  void aHugeFileThatWasStagedByMistakeLeavesTheExport() {
    Copy first = rig.copyOn("a").started();
    first.turn(
        "git commit -q --allow-empty -m ours; head -c 17000000 /dev/urandom >huge; git -c core.compression=0 add huge");
    first.turn("git rm -qf huge");

    assertThat(first.sh("find ../worktree -size +1000k")).isEmpty();
    assertThat(first.movedTo("b").sh(STATE)).isEqualTo(first.sh(STATE));
  }

  @Test
  void patternsAndSettingsComeBack() {
    rig.user(
        """
        echo local >.git/info/exclude; echo '*.txt -diff' >.git/info/attributes; git config core.autocrlf input""");
    Copy first = rig.copyOn("a").started();
    first.turn("git sparse-checkout set --no-cone '/*' '!/dir'");

    String settings =
        "git check-ignore local; git check-attr diff a.txt; git config core.autocrlf; git sparse-checkout list; ls; "
            + STATE;
    assertThat(first.movedTo("b").sh(settings)).isEqualTo(first.sh(settings));
  }

  @Test
  @Tag("tools")
  void lfsContentOfTheBaseAndOfTheSessionComesBackButNotThatOfOtherBranches() {
    rig.user(
        """
        git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null; echo base >a.bin; git add .; git commit -qm lfs
        git checkout -qb secret; echo private >b.bin; git add .; git commit -qm secret; git checkout -q main""");
    Copy first = rig.copyOn("a").started();
    first.turn("echo committed >a.bin; git commit -qam new; echo staged >c.bin; git add c.bin");

    Copy restored = first.movedTo("b");
    assertThat(restored.sh("find .git/lfs/objects -type f -exec cat {} + | sort"))
        .isEqualTo("base\ncommitted\nstaged\n");
    assertThat(restored.sh("git status -s; git checkout -q HEAD~ a.bin; cat a.bin"))
        .isEqualTo("A  c.bin\nbase\n");
  }
}
