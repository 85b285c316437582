package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static dev.drover.model.event.Workspace.Kind.WORKTREE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Workspace;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Publishing with real git-lfs. No filter is configured unless a test does that. */
@Tag("tools")
class PublishLfsTest extends PublishingFixture {
  private static final String INSTALL = "git lfs install --local --skip-repo >/dev/null\n";
  private static final String CONTENTS = "find lfs/objects -type f -exec cat {} + | sort";

  @BeforeEach
  void giveBinariesToLfs() {
    asUser(
        """
        echo '*.bin filter=lfs -text' >.gitattributes
        git add .; git commit -qm attributes; git push -q origin main""");
  }

  /** From now on, this worker's git finds a git-lfs that does not run. */
  private void breakGitLfs() {
    worker.sh(
        worker.home, "mkdir bin; printf '#!/bin/sh\\nexit 127' >bin/git-lfs; chmod +x bin/git-lfs");
    worker.variables.put("PATH", worker.home.resolve("bin") + ":" + System.getenv("PATH"));
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aPushSendsTheContentOfEveryNewCommit(Workspace.Kind kind) {
    start(kind);
    asAgent(
        INSTALL
            + "echo early >a.bin; git add .; git commit -qm early; echo late >a.bin; : >empty.bin");
    assertThat(publish(PUSH).pushError()).isNull();
    assertThat(atOrigin("git show fix:a.bin")).startsWith("version https://git-lfs");
    assertThat(atOrigin(CONTENTS)).isEqualTo("early\nlate\n");
  }

  @Test
  void aFilterThatIsNotConfiguredIsSupplied() {
    start(CLONE);
    asAgent("echo big >a.bin");
    publish(PUSH);
    assertThat(atOrigin("git show fix:a.bin")).startsWith("version https://git-lfs");
    assertThat(atOrigin(CONTENTS)).isEqualTo("big\n");
  }

  @Test
  void aRestoredWorktreeGivesTheContentToTheUsersRepositoryAndItsOrigin() {
    asUser(INSTALL + "echo unpushed >base.bin; git add .; git commit -qm base");
    start(WORKTREE);
    worker.save("1-1");
    moveTo("second", "1-1");
    asAgent(INSTALL + "echo early >a.bin; git add .; git commit -qm early; echo late >a.bin");

    publish(LOCAL);
    assertThat(asUser("cd .git; " + CONTENTS)).isEqualTo("early\nlate\nunpushed\n");
    publish(PUSH);
    assertThat(atOrigin(CONTENTS)).isEqualTo("early\nlate\nunpushed\n");
  }

  @Test
  void damagedContentDoesNotReachTheUsersRepository() {
    start(WORKTREE);
    worker.save("1-1");
    moveTo("second", "1-1");
    asAgent(
        INSTALL
            + """
            echo big >a.bin; git add .; git commit -qm big; git rm -q a.bin; echo work >work
            find .git/lfs/objects -type f -exec sh -c 'echo bad >"$0"' {} ';'""");
    assertThat(refusal(LOCAL)).contains("'a.bin' is damaged");
    assertThat(asUser("find .git -path '*lfs/objects*' -type f")).isEmpty();
  }

  @Test
  void aPointerWithNoContentIsNotPushed() {
    start(CLONE);
    asAgent(
        """
        echo big >../big; git lfs pointer --file ../big >a.bin 2>/dev/null
        git config lfs.allowIncompletePush true""");
    assertThat(publish(PUSH).pushError().message()).contains("only a pointer for 'a.bin'");
    assertThat(atOrigin("git branch --list fix")).isEmpty();
  }

  @Test
  void pointersThatWereNeverFetchedHoldUpNoPush() {
    asUser(INSTALL + "echo old >old.bin; git add .; git commit -qm old; git push -q origin main");
    start(CLONE);
    asAgent("mv old.bin moved.bin; echo new >new.bin");
    assertThat(publish(PUSH).pushError()).isNull();
    assertThat(atOrigin(CONTENTS)).contains("new\n");
  }

  @Test
  void aFileThatTheAgentCommittedRawIsRefusedUntilTheFixIsRun() {
    start(CLONE);
    asAgent("echo big >a.bin; touch -d yesterday a.bin; git add .; git commit -qm raw");
    assertThat(refusal(PUSH)).contains("give 'a.bin' to LFS", "git add --renormalize .");
    asAgent(INSTALL + "git add --renormalize .");
    publish(PUSH);
    assertThat(atOrigin(CONTENTS)).isEqualTo("big\n");
  }

  @Test
  void withoutGitLfsNeitherRawContentNorABarePointerIsSent() {
    start(CLONE);
    asAgent(
        INSTALL + "echo big >a.bin; touch -d yesterday a.bin; git add .; git commit -qm pointer");
    breakGitLfs();

    assertThat(publish(PUSH).pushError().message()).contains("'a.bin'", "Install git-lfs");
    assertThat(atOrigin("git branch --list fix")).isEmpty();
    asAgent("echo raw >b.bin");
    assertThat(refusal(LOCAL)).contains("give 'b.bin' to LFS", "Install git-lfs");
  }
}
