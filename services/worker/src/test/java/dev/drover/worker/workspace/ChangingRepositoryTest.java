package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checkpoints of repositories that change in rare ways, as random scenarios have found them. */
class ChangingRepositoryTest {
  @TempDir Path directory;
  @AutoClose private WorktreeRig rig;

  @BeforeEach
  void start() {
    rig = new WorktreeRig(directory);
  }

  private WorktreeRig.Copy cloned() {
    rig.workspace = Workspace.cloneOf(rig.repository.toString());
    return rig.copyOn("a").started();
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo one >app", "ln -s a.txt app"})
  void whatReplacesADirectoryThatHadAGitignoreIsSaved(String replacement) {
    WorktreeRig.Copy copy = cloned();
    copy.turn("mkdir app; echo out >app/.gitignore");
    copy.turn("rm -r app; " + replacement);

    assertThat(copy.movedTo("b").work.resolve("app")).hasContent("one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rm .git", "rm .git; git init -q"})
  void theRulesOfARepositoryThatIsNoLongerLinkedHideNothing(String unlink) {
    rig.user("echo notes >>.git/info/exclude");
    WorktreeRig.Copy copy = rig.copyOn("a").started();
    copy.turn("echo work >notes");
    copy.turn(unlink);

    assertThat(copy.movedTo("b").work.resolve("notes")).hasContent("work");
  }

  @Test
  void aFileIsSavedOnceTheRepositorysOwnExcludesFileStopsIgnoringIt() {
    WorktreeRig.Copy copy = cloned();
    copy.turn("echo notes >rules; git config core.excludesFile rules; echo work >notes");
    assertThat(copy.movedTo("b").work.resolve("notes")).doesNotExist();
    copy.turn(": >rules");

    assertThat(copy.movedTo("c").work.resolve("notes")).hasContent("work");
  }

  @Test
  void aStashIsSavedAlthoughTheReflogOfItsCommitHasExpired() {
    WorktreeRig.Copy copy = rig.copyOn("a").started();
    copy.turn("git commit -q --allow-empty -m one; git reflog delete HEAD@{0}");
    copy.turn("echo stashed >a.txt; git stash -q; git commit -q --allow-empty -m two");

    assertThat(copy.movedTo("b").sh("git stash pop -q; cat a.txt")).isEqualTo("stashed\n");
  }

  @Test
  void aWorktreesSparseCheckoutDoesNotSpreadToTheWorktreesInsideIt() {
    WorktreeRig.Copy copy = rig.copyOn("a").started();
    copy.turn("git worktree add -q --detach inner; git sparse-checkout set dir");

    assertThat(
            copy.movedTo("b")
                .sh("for d in . inner; do git -C $d config --default=no core.sparseCheckout; done"))
        .isEqualTo("true\nno\n");
  }

  @Test
  void notesOnTheSessionsCommitsAreSavedAndNotesThatAreOnlyTheUsersAreNot() {
    WorktreeRig.Copy copy = rig.copyOn("a").started();
    copy.beginTurn();
    copy.sh("git commit -q --allow-empty -m mine; git notes add -m tested");
    rig.user("git commit -q --allow-empty -m theirs; git notes --ref=private add -m secret");
    copy.endTurn();

    assertThat(
            copy.movedTo("b")
                .sh("git for-each-ref --format='%(refname)' refs/notes; git notes show"))
        .isEqualTo("refs/notes/commits\ntested\n");
  }

  @Test
  void anInnerWorktreeThatIsCutOffKeepsItsFilesAndIsNamedInAWarning() {
    WorktreeRig.Copy copy = rig.copyOn("a").started();
    copy.turn("git worktree add -q --detach inner; echo work >inner/a.txt");
    // By now the scan trusts what it has read of inner/.git.
    copy.turn("echo more >b.txt");
    copy.turn("rm .git");

    WorktreeRig.Copy restored = copy.movedTo("b");
    assertThat(restored.work.resolve("inner/a.txt")).hasContent("work");
    assertThat(restored.disk.events).singleElement().asString().contains("'inner/.git'");
  }

  @Test
  void aCloneThatBorrowsTheUsersObjectsIsNamedInAWarning() {
    rig.user("git branch private $(git commit-tree -m private HEAD^{tree})");
    WorktreeRig.Copy copy = rig.copyOn("a").started();
    copy.turn("git clone -q --shared . inner");

    assertThat(copy.movedTo("b").disk.events)
        .singleElement()
        .asString()
        .contains("'inner/.git/objects/info/alternates'");
  }
}
