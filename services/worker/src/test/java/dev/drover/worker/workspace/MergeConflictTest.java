package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Workspace;
import dev.drover.platform.inbox.MergeResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An agent that can only edit files resolves every kind of conflict. */
class MergeConflictTest extends MergingFixture {
  private static final String CONFLICTING = "echo theirs >work; git commit -qam theirs";

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void publishingConcludesAMergeOfTheBaseOnceNoMarkerIsLeft(Workspace.Kind kind) {
    startAndPush(kind);
    asColleague("main", "echo main >work; git add .; git commit -qm upstream");

    MergeResult result = merge("main");
    assertThat(result.base().conflicts()).containsExactly("work");
    assertThat(asAgent("cat work"))
        .isEqualTo("<<<<<<< this session (s_1)\nwork\n=======\nmain\n>>>>>>> origin/main (s_1)\n");
    assertThat(merge("main")).isEqualTo(result);
    turn("sed -i 1d work");
    assertThat(refusal(PUSH)).startsWith("conflict").contains("'work'", "marker");

    turn("echo both >work");
    pushForward();
    assertThat(atOrigin("git show fix:work; git log -1 --format=%s fix; git rev-parse fix^2"))
        .isEqualTo("both\nMerge origin/main\n" + tipOf("main") + "\n");
  }

  @Test
  void theBaseWaitsForTheBranchsConflictsAndTheNextMergeConcludesThem() {
    startAndPush(CLONE);
    asColleague("fix", CONFLICTING);
    asColleague("main", "echo up >upstream; git add .; git commit -qm upstream");
    turn("echo mine >work");

    MergeResult first = merge("main");
    assertThat(first.branch().conflicts()).containsExactly("work");
    assertThat(first.base()).isNull();
    turn("echo both >work");
    assertThat(merge("main").base().cameIn()).isTrue();
    pushForward();
    assertThat(atOrigin("git show fix:work fix:upstream")).isEqualTo("both\nup\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "git add -A; git commit -q --no-edit"})
  void aConflictWithARewriteIsResolvedOnTheNewHistory(String then) {
    startAndPush(CLONE);
    asColleague("fix", CONFLICTING + " --amend");
    turn("echo mine >work");

    assertThat(merge().conflicts()).containsExactly("work");
    turn("echo both >work\n" + then);
    pushForward();
    assertThat(atOrigin(SUBJECTS).lines().skip(1)).containsExactly("theirs", "first");
    assertThat(atOrigin("git show fix:work")).isEqualTo("both\n");
  }

  @Test
  void markersThatTheAgentHasCommittedAreNotPublished() {
    conflict();
    turn("git commit -qam resolved");
    assertThat(refusal(PUSH)).contains("'work'", "marker");
  }

  @Test
  void anAbortedMergeLosesNothingAndCanBeMadeAgain() {
    conflict();
    assertThat(turn("git merge --abort; cat work")).isEqualTo("mine\n");
    assertThat(refusal(PUSH)).startsWith("conflict");
    assertThat(merge().conflicts()).containsExactly("work");
  }

  @Test
  void aFileThatOnlyLooksLikeAConflictHoldsNothingUp() {
    conflict();
    turn("printf '<<<<<<< HEAD\\n=======\\n>>>>>>> other\\n' >work");
    pushForward();
    assertThat(atOrigin("git show fix:work")).startsWith("<<<<<<< HEAD");
  }

  @Test
  void binaryAndDeletedFilesAreResolvedInChoiceFiles() {
    start(CLONE);
    turn("printf 'a\\0' >'lo go.bin'; echo '*.drover-conflict' >>.gitignore");
    publish(PUSH);
    asColleague(
        "fix",
        "printf 'theirs\\0' >'lo go.bin'; git rm -q a.txt run.sh; echo kept >b.txt; git commit -qam theirs");
    turn("printf 'mine\\0' >'lo go.bin'; echo edited | tee a.txt >run.sh; rm b.txt");

    assertThat(merge().conflicts())
        .containsExactly(
            "a.txt.drover-conflict",
            "b.txt.drover-conflict",
            "lo go.bin.drover-conflict",
            "run.sh.drover-conflict");
    turn("sed -i '/^[<=>]\\{7\\}/d' *.drover-conflict");
    assertThat(refusal(PUSH)).contains("'a.txt.drover-conflict'");

    moveTo("second", checkpoint);
    turn(
        """
        sed -i '/(.*this session/d; s/$/\\r/' a.txt.drover-conflict lo*.drover-conflict
        sed -i '/(.*origin/d' b.txt.drover-conflict
        : >run.sh.drover-conflict""");
    pushForward();
    assertThat(atOrigin("git ls-tree --name-only fix").lines())
        .containsExactly(".gitignore", "dir", "lo go.bin", "run.sh");
    assertThat(atOrigin("git show 'fix:lo go.bin' fix:run.sh")).isEqualTo("theirs\0edited\n");
    assertThat(asAgent("git status -s --ignored")).isEmpty();
  }

  @Test
  void aFileWhereTheOtherSideHasADirectoryIsAChoiceToo() {
    startAndPush(CLONE);
    asColleague("fix", "mkdir new; echo in >new/file; git add .; git commit -qm theirs");
    turn("echo file >new");

    assertThat(merge().conflicts()).singleElement().asString().endsWith(".drover-conflict");
    turn("sed -i '/^[<=>]\\{7\\}/d; /^take/d' *.drover-conflict");
    pushForward();
    assertThat(addedAtOrigin()).containsExactly("new/file", "work");
  }

  private void conflict() {
    startAndPush(CLONE);
    asColleague("fix", CONFLICTING);
    turn("echo mine >work");
    assertThat(merge().conflicts()).containsExactly("work");
  }
}
