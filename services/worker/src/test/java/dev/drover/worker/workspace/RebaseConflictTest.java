package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Workspace;
import dev.drover.platform.inbox.WorkerRequest;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A rebase's conflicts are resolved by editing files alone, or are given up. */
@Tag("slow")
class RebaseConflictTest extends RebaseFixture {
  private static final String WORK =
      """
      echo mine >a.txt; echo one >one; git add .; git commit -qm one
      echo two >two; git add .; git commit -qm two
      echo staged >staged; git add staged; echo loose >loose""";

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void theCommitsComeBackWhenTheTurnThatResolvesThemEnds(Workspace.Kind kind) {
    start(kind);
    turn(WORK);
    upstream("echo theirs >a.txt; echo theirs >theirs; echo theirs >loose");

    assertThat(rebase().conflicts()).containsExactly("a.txt", "loose");
    assertThat(asAgent("cat a.txt")).contains("<<<<<<< this session (s_1)", "main (s_1)");
    assertThat(ownChanges()).containsExactly("a.txt", "loose", "one", "staged", "two");
    assertThat(refusal(PUSH)).contains("conflicts in 'a.txt', 'loose'");
    SessionWork pulled =
        (SessionWork) answer(site -> new WorkerRequest.Pull(site, List.of(), null));
    assertThat(pulled.notes()).singleElement().asString().contains("markers in 'a.txt', 'loose'");

    turn("echo both >loose");
    assertThat(listedChanges().rebase().paths()).containsExactly("a.txt");
    moveTo("second", checkpoint);
    upstream("echo later >later");
    RebaseResult again = rebase("main");
    assertThat(again.conflicts()).containsExactly("a.txt");
    assertThat(again.changed()).isFalse();
    assertThat(refusalOf(() -> rebase("other"))).contains("conflicts in 'a.txt'", "abort");

    turn("echo both >a.txt");
    assertThat(listedChanges().rebase()).isNull();
    assertThat(asAgent(LOG + "; git show HEAD~:a.txt; git status -s"))
        .isEqualTo("two\none\nupstream\nfirst\nboth\n M loose\nA  staged\n");
    publish(PUSH);
    assertThat(atOrigin("git show fix:a.txt fix:loose fix:theirs"))
        .isEqualTo("both\nboth\ntheirs\n");
    assertThat(worker.events).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void anAbortRestoresEverythingOnAnyWorker(Workspace.Kind kind) {
    start(kind);
    turn(WORK + "; echo edit >>b.txt; echo edit >dir/new");
    String state = "git rev-parse HEAD; git status -s; git diff --cached; git diff";
    String before = asAgent(state) + worker.fingerprint(worker.work);
    upstream("echo theirs >a.txt; echo theirs >theirs; rm -r b.txt dir; echo file >dir");
    rebase();

    moveTo("second", checkpoint);
    assertThat(abort().kept()).isNull();
    assertThat(asAgent(state) + worker.fingerprint(worker.work)).isEqualTo(before);
    moveTo("third", checkpoint);
    assertThat(asAgent(state) + worker.fingerprint(worker.work)).isEqualTo(before);
    assertThat(refusalOf(this::abort)).contains("none to give up");
    assertThat(ownChanges()).doesNotContain("theirs");
  }

  @Test
  void anAbortKeepsLaterEditsAndFilesThatWereIgnored() {
    start(CLONE);
    turn(WORK + "; echo secret >ignored");
    upstream("echo theirs >a.txt; rm .gitignore");
    rebase();
    turn("echo half >one; echo note >note");

    String kept = abort().kept();
    assertThat(asAgent("cat a.txt one note ignored")).isEqualTo("mine\none\nnote\nsecret\n");
    moveTo("second", checkpoint);
    assertThat(asAgent("git show " + kept + ":one")).isEqualTo("half\n");
  }

  @Test
  void aDeletedFileIsResolvedByAChoiceAndAPublishConcludesIt() {
    start(CLONE);
    turn("echo edit >>b.txt; echo one >one; git add .; git commit -qm edit");
    upstream("rm b.txt");
    assertThat(rebase().conflicts()).containsExactly("b.txt.drover-conflict");

    asAgent(
        "sed -i /^take/d b.txt.drover-conflict; sed -i '/^[<=>]\\{7\\}/d' b.txt.drover-conflict");
    activity = AgentActivity.WORKING;
    assertThat(refusalOf(() -> answer(site -> new WorkerRequest.Publish(site, PUSH, true, null))))
        .contains("ends with the turn");
    publish(PUSH);
    assertThat(atOrigin("git log --format=%s fix; git diff --name-status main fix"))
        .isEqualTo("edit\nupstream\nfirst\nA\tone\n");
  }

  @Test
  void anAgentThatCommitsTheResolutionItselfKeepsThatCommit() {
    start(CLONE);
    turn(WORK);
    upstream("echo theirs >a.txt");
    rebase();
    turn("git commit -qam markers");
    assertThat(refusal(PUSH)).contains("conflicts in 'a.txt'");

    turn("echo both >a.txt; git commit -qam resolved");
    assertThat(asAgent(LOG + "; git status -s"))
        .isEqualTo("resolved\nmarkers\nupstream\nfirst\n?? loose\n");
  }

  @Test
  void aConflictThatLaterWorkHasUndoneIsNone() {
    start(CLONE);
    turn(WORK + "; echo one >a.txt");
    upstream("echo theirs >a.txt");

    assertThat(rebase().conflicts()).isEmpty();
    assertThat(asAgent(LOG + "; cat a.txt; git status -s"))
        .isEqualTo("two\none\nupstream\nfirst\ntheirs\nA  staged\n?? loose\n");
  }

  @Test
  void aCloneOfAnEmptyRepositoryGetsItsFirstCommit() {
    atOrigin("git update-ref -d refs/heads/main");
    start(CLONE);
    turn("echo mine >a.txt; echo own >own");
    assertThatThrownBy(this::rebase).hasMessageContaining("Origin has no branch 'main'");

    asUser("git push -q origin main");
    assertThat(rebase().conflicts()).containsExactly("a.txt");
    assertThat(abort().base()).isNull();
    moveTo("second", checkpoint);
    assertThat(asAgent("git status -s; cat a.txt")).isEqualTo("?? a.txt\n?? own\nmine\n");

    turn("rm a.txt; git add .; git commit -qm own");
    rebase();
    assertThat(asAgent(LOG + "; git status -s")).isEqualTo("own\nfirst\n");
    assertThat(ownChanges()).containsExactly("own");
  }
}
