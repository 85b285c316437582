package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static dev.drover.model.event.Workspace.Kind.WORKTREE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.Publication;
import dev.drover.model.event.Workspace;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.publish.CommitMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A published commit holds the files that the user saw, or there is no commit. */
class PublishContentTest extends PublishingFixture {
  /** Leaves "side" and HEAD with different versions of a.txt. */
  private static final String DIVERGE =
      """
      git checkout -qb side; echo side >a.txt; git commit -qam side; echo 2 >two; git add .; git commit -qm two
      git checkout -q --detach HEAD~2; echo ours >a.txt; git commit -qam ours
      """;

  private static final String RESOLVE = " || true; echo both >a.txt; git add a.txt";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "git -C app add .; git -C app commit -qm inner",
        "git -C app add .; git -C app commit -qm inner; git add -A 2>/dev/null; git commit -qm outer"
      })
  void aNestedRepositoryIsPublishedAsItsFiles(String then) {
    start(WORKTREE);
    asAgent("git init -q app; echo x >app/main.c\n" + then);
    publish(LOCAL);
    assertThat(asUser("git ls-tree -r --name-only fix app; git show fix:app/main.c"))
        .isEqualTo("app/main.c\nx\n");
  }

  @Test
  void aNestedRepositoryWhoseNameIsNoTextIsPublished() {
    start(WORKTREE);
    asAgent("name=$(printf 'caf\\351'); git init -q $name; echo x >$name/main.c");
    publish(LOCAL);
    assertThat(asUser("git diff --name-only main fix")).isEqualTo("\"caf\\351/main.c\"\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git merge side",
        "git rebase side",
        "git cherry-pick side^",
        "git merge --squash side",
        "echo stashed >a.txt; git stash; git checkout side; git stash pop"
      })
  void aConflictIsRefusedByItsPath(String conflicting) {
    start(WORKTREE);
    asAgent(DIVERGE + conflicting + " || true");
    assertThat(refusal(LOCAL)).startsWith("conflict: There are unresolved conflicts in 'a.txt'.");
    assertThat(asUser("git branch --list fix")).isEmpty();
  }

  @Test
  void aConflictInANestedRepositoryIsRefused() {
    start(WORKTREE);
    asAgent(
        "git init -q café; cd café; echo one >a.txt; git add .; git commit -qm first\n"
            + DIVERGE
            + "git merge side || true");
    assertThat(refusal(LOCAL)).contains("unresolved conflicts in 'café/a.txt'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ',',
      value = {
        "git merge side" + RESOLVE + ", git merge --abort",
        "git rebase side" + RESOLVE + ", git rebase --abort",
        "git rebase --apply side" + RESOLVE + ", git rebase --abort",
        "git cherry-pick side^" + RESOLVE + ", git cherry-pick --abort",
        "git cherry-pick side^ side" + RESOLVE + "; git commit -qm both, git cherry-pick --quit",
        "git format-patch -1 --stdout side^ | git am || true, git am --abort",
        "git bisect start side side~2, git bisect reset"
      })
  void anOperationThatHasStoppedHalfwayIsRefusedUntilItEnds(String stopped, String end) {
    start(WORKTREE);
    asAgent(DIVERGE + stopped);
    assertThat(refusal(LOCAL)).contains("in the middle of", end);
    asAgent(end);
    assertThat(refusal(LOCAL)).isEqualTo("published");
  }

  @Test
  void aResolvedStashPopIsPublished() {
    start(WORKTREE);
    asAgent(DIVERGE + "echo stashed >a.txt; git stash; git checkout side; git stash pop" + RESOLVE);
    publish(LOCAL);
    assertThat(asUser("git show fix:a.txt")).isEqualTo("both\n");
  }

  private void startWithSubmodule() {
    asUser(
        """
        git clone -q --bare . ../lib.git
        git -c protocol.file.allow=always submodule -q add "$(dirname "$PWD")/lib.git" lib
        git commit -qm lib; git push -q origin main""");
    start(CLONE);
  }

  @Test
  void workInASubmoduleIsRefusedUntilItIsCommittedAndPushed() {
    startWithSubmodule();
    asAgent("git -c protocol.file.allow=always submodule -q update --init; echo work >work");
    publish(LOCAL);

    asAgent("cd lib; echo edit >>a.txt; echo new >new");
    assertThat(refusal(PUSH)).contains("'lib' has uncommitted work", "'lib/a.txt', 'lib/new'");
    String inner = asAgent("cd lib; git add .; git commit -qm inner; git rev-parse HEAD").strip();
    assertThat(refusal(PUSH)).contains("'lib' is at " + inner + ", which is pushed nowhere");
    asAgent("git commit -qam bump");
    assertThat(refusal(PUSH)).contains("pushed nowhere");
    assertThat(atOrigin("git branch --list fix")).isEmpty();

    asAgent("git -C lib push -q origin HEAD:refs/tags/v2");
    publish(PUSH);
    assertThat(atOrigin("git ls-tree fix lib")).isEqualTo("160000 commit " + inner + "\tlib\n");
  }

  @Test
  void filesInASubmoduleThatIsNotCheckedOutAreRefused() {
    startWithSubmodule();
    asAgent("echo work >work");
    publish(LOCAL);
    asAgent("echo lost >lib/new");
    assertThat(refusal(LOCAL)).contains("'lib' is not checked out");
  }

  @Test
  void aDirectoryBelowTheTopPublishesOnlyItsOwnChanges() {
    asUser(
        "echo outside >a.txt; echo inside >dir/c.txt; git init -q other; git -C other bisect start || true");
    workspace = Workspace.directory(user.resolve("dir").toString());
    worker.prepare(workspace, null);
    publish(LOCAL);
    assertThat(asUser("git diff --name-only main fix")).isEqualTo("dir/c.txt\n");
  }

  @Test
  void theDefaultMessageListsWhatChanged() {
    start(WORKTREE);
    asAgent(
        """
        echo two >>a.txt; rm b.txt; mv dir/c.txt d.txt; echo new >café
        echo odd >"$(printf 'x\\nDrover-Session: s_2')"; echo latin >"$(printf 'z\\351')"
        """);
    publish(LOCAL);
    assertThat(asUser("git log -1 --format=%B fix"))
        .isEqualTo(
            """
            The title

            Change a.txt
            Delete b.txt
            Add café
            Rename dir/c.txt to d.txt
            Add "x\\nDrover-Session: s_2"
            Add z�

            Drover-Session: s_1

            """);

    asAgent("for i in $(seq 100 139); do echo $i >$i; done");
    publish(LOCAL);
    assertThat(asUser("git log -1 --format=%b fix"))
        .startsWith("Add 100\n")
        .contains("Add 129\nand 10 more\n");
    asAgent("echo three >>a.txt");
    publish(new Publication("fix", "My words", false));
    assertThat(asUser("git log -1 --format=%B fix"))
        .isEqualTo("My words\n\nDrover-Session: s_1\n\n");
  }

  @Test
  void withNoTitleTheSubjectSumsUpTheChange() {
    asUser("echo two >>a.txt; git commit -qam 2; rm b.txt; git commit -qam 3");
    Git git = Git.in(user, worker.commands());
    assertThat(CommitMessage.describing(git, "HEAD^", "HEAD", null)).isEqualTo("Delete b.txt");
    assertThat(CommitMessage.describing(git, "HEAD~2", "HEAD", null))
        .isEqualTo("Change 2 files\n\nChange a.txt\nDelete b.txt");
  }
}
