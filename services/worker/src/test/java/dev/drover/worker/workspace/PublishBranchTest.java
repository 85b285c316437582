package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static dev.drover.model.event.Workspace.Kind.DIRECTORY;
import static dev.drover.model.event.Workspace.Kind.WORKTREE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.Publication;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which commits a published branch holds, here and at origin. */
class PublishBranchTest extends PublishingFixture {
  private static final String COMMIT = "echo work >work; git add .; git commit -qm work\n";
  private static final String AMEND = "git commit -q --amend -m amended\n";
  private static final String REBASE = "git fetch -q origin; git rebase -q origin/main\n";
  private static final String NEEDS_REPLACE = "Publish with 'replace'";
  private static final String SUBJECTS = "git log --topo-order --format=%s fix";

  private void advanceMain() {
    asColleague("main", "echo up >upstream; git add .; git commit -qm upstream");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void afterARebaseOnlyReplacePublishes(Workspace.Kind kind) {
    start(kind);
    asAgent(COMMIT + "echo loose >loose");
    String first = publish(PUSH).commit();
    advanceMain();
    asAgent(REBASE);

    assertThat(refusal(PUSH)).startsWith("conflict").contains(NEEDS_REPLACE);
    assertThat(asAgent("git rev-parse fix")).isEqualTo(first + "\n");
    WorkspacePublished second = publish(REPLACE_AND_PUSH);
    assertThat(second.replaced()).isEqualTo(first);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\nwork\nupstream\nfirst\n");
    assertThat(asAgent("git rev-parse fix")).isEqualTo(second.commit() + "\n");

    assertThat(publish(REPLACE_AND_PUSH).replaced()).isNull();
    assertThat(publish(PUSH).commit()).isEqualTo(second.commit());
  }

  @Test
  void aRebaseIsSeenThoughNothingWasCommittedWhenTheSessionFirstPublished() {
    start(CLONE);
    asAgent("echo work >work");
    publish(LOCAL);
    advanceMain();
    asAgent(COMMIT + REBASE);
    assertThat(refusal(LOCAL)).contains(NEEDS_REPLACE);
  }

  @Test
  void theAgentsOwnCommitIsReplacedAfterAnAmendFirstHereAndThenAtOrigin() {
    start(WORKTREE);
    asAgent(COMMIT);
    publish(PUSH);
    asAgent(AMEND);

    assertThat(refusal(LOCAL)).contains(NEEDS_REPLACE);
    publish(REPLACE);
    assertThat(asUser(SUBJECTS) + atOrigin(SUBJECTS)).isEqualTo("amended\nfirst\nwork\nfirst\n");
    assertThat(refusal(PUSH)).contains(NEEDS_REPLACE);
    publish(REPLACE_AND_PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("amended\nfirst\n");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void anAmendOfThePublishedCommitOnTheAgentsOwnBranchIsARewrite(Workspace.Kind kind) {
    start(kind);
    asAgent("git checkout -qb fix; echo work >work");
    publish(PUSH);
    assertThat(asAgent("git status -s\n" + AMEND)).isEmpty();

    assertThat(refusal(PUSH)).contains(NEEDS_REPLACE);
    publish(REPLACE_AND_PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("amended\nfirst\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "git fetch -q origin; git merge -q --no-edit origin/main"})
  void aHistoryThatHasOnlyGrownIsAddedToTheBranch(String more) {
    start(CLONE);
    asAgent("echo early >work");
    String first = publish(PUSH).commit();
    advanceMain();
    asAgent(COMMIT + more);

    assertThat(publish(PUSH).pushed()).isTrue();
    assertThat(atOrigin("git rev-parse fix^1 fix^2; git show fix:work"))
        .isEqualTo(first + "\n" + asAgent("git rev-parse HEAD") + "work\n");
  }

  @Test
  void theAgentsBranchDoesNotMoveWithoutItsIndex() {
    start(CLONE);
    asAgent("git checkout -qb fix; echo work >work; touch .git/index.lock");
    assertThat(refusal(LOCAL)).contains("index.lock");
    assertThat(asAgent(SUBJECTS)).isEqualTo("first\n");
  }

  @Test
  void anEmptyRepositoryGetsItsFirstCommit() {
    atOrigin("git update-ref -d refs/heads/main");
    start(CLONE);
    assertThat(refusal(PUSH)).contains("nothing to publish");
    asAgent("echo work >work");
    publish(PUSH);
    asAgent("echo more >>work");
    publish(PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\nThe title\n");
  }

  @Test
  void anAgentThatCommitsInTheUsersDirectoryHasRewrittenNothing() {
    start(DIRECTORY);
    asUser("echo early >work");
    publish(LOCAL);
    asUser(COMMIT);
    publish(LOCAL);
    assertThat(asUser("git show fix:work; git branch --show-current")).isEqualTo("work\nmain\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo theirs >theirs; git add .; git commit -qm theirs",
        "echo theirs >theirs; git add .; git commit -q --amend --no-edit"
      })
  void whatSomeoneElsePushedSinceIsNeverReplaced(String theirs) {
    start(CLONE);
    asAgent(COMMIT + "echo loose >loose");
    String first = publish(PUSH).commit();
    asColleague("fix", theirs);
    // A lease on the remote-tracking branch would be void after this fetch.
    asAgent("git fetch -q origin\n" + AMEND);

    assertThat(refusal(REPLACE_AND_PUSH)).startsWith("conflict").contains("did not publish");
    assertThat(atOrigin("git show fix:theirs")).isEqualTo("theirs\n");
    assertThat(asAgent("git rev-parse fix")).isEqualTo(first + "\n");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aColleaguesPushIsARefusalUntilTheAgentHasMergedIt(Workspace.Kind kind) {
    start(kind);
    asAgent("echo work >work");
    String first = publish(PUSH).commit();
    asColleague("fix", "echo theirs >theirs; git add .; git commit -qm theirs");
    asAgent("echo more >more");

    assertThat(refusal(PUSH)).startsWith("conflict").contains("commit its files and merge");
    assertThat(asAgent("git rev-parse fix")).isEqualTo(first + "\n");

    asAgent("git add .; git commit -qm work; git pull -q --no-rebase --no-edit origin fix");
    assertThat(publish(PUSH).pushed()).isTrue();
    assertThat(atOrigin("git show fix:work fix:more fix:theirs")).isEqualTo("work\nmore\ntheirs\n");
  }

  @Test
  void aNameThatIsTheStartOfAnotherBranchsOrGoesOnFromItIsRefused() {
    start(CLONE);
    asAgent("git branch fix/old; echo work >work");
    assertThat(refusal(LOCAL)).startsWith("conflict").contains("beside the branch 'fix/old'");
    assertThat(refusal(new Publication("main/x", null, false)))
        .contains("beside the branch 'main'");
  }

  @Test
  void aWorkspaceWithNoRepositorySaysWhereItsWorkIs() {
    start(Workspace.Kind.SCRATCH);
    assertThat(refusal(LOCAL)).startsWith("not_a_repository").contains("scratch", "drover diff");
  }

  @Test
  void aDeletedGitDirectoryIsNamedAsTheCause() {
    start(CLONE);
    asAgent("echo work >work; rm -rf .git");
    assertThat(refusal(LOCAL)).startsWith("not_a_repository").contains(".git is gone");
  }

  @Test
  void aPushBetweenTheLookAndTheReplacementBreaksTheLease() {
    start(CLONE);
    asAgent(COMMIT);
    publish(PUSH);
    asColleague("fix", "git commit -q --allow-empty -m theirs");
    atOrigin("git branch theirs fix; git branch -f fix fix^");
    // Git runs this as it begins to push.
    asAgent(
        AMEND
            + "git config remote.origin.receivepack 'f() { git -C \"$1\" branch -f fix theirs; git receive-pack \"$1\"; }; f'");

    assertThat(publish(REPLACE_AND_PUSH).pushError().message()).contains("stale info");
    assertThat(atOrigin(SUBJECTS)).isEqualTo("theirs\nwork\nfirst\n");
  }

  @Test
  void whatTheUserCommittedOnTheBranchIsNeverReplaced() {
    start(WORKTREE);
    asAgent(COMMIT);
    publish(LOCAL);
    asUser("git checkout -q fix; git commit -q --allow-empty -m mine; git checkout -q main");
    asAgent(AMEND);
    assertThat(refusal(REPLACE)).contains("holds other work");
    assertThat(asUser(SUBJECTS)).startsWith("mine\n");
  }

  @Test
  void aBranchThatOthersBeganIsReplacedOnlyIfTheirWorkStays() {
    asUser("git push -q origin main:fix");
    asColleague("fix", "echo theirs >theirs; git add .; git commit -qm theirs");
    workspace = Workspace.cloneOf(origin.toString()).withRef("fix");
    worker.prepare(workspace, null);
    asAgent(COMMIT);
    publish(PUSH);
    advanceMain();

    asAgent("git fetch -q origin; git tag before; git rebase -q --onto origin/main HEAD^");
    assertThat(refusal(REPLACE_AND_PUSH)).contains("would drop");
    asAgent("git reset -q --hard before\n" + REBASE);
    publish(REPLACE_AND_PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("work\ntheirs\nupstream\nfirst\n");
  }

  @Test
  void aBranchThatTheSessionNeverPublishedIsNotReplaced() {
    start(CLONE);
    asUser("git commit -q --allow-empty -m mine; git push -q origin main:fix");
    asAgent(COMMIT);
    assertThat(refusal(REPLACE_AND_PUSH)).contains("did not publish");
    assertThat(atOrigin(SUBJECTS)).isEqualTo("mine\nfirst\n");
  }

  @Test
  void theUsersTargetIsNotMovedThoughTheAgentHasRebasedOntoIt() {
    start(WORKTREE);
    asUser("git commit -q --allow-empty -m mine; git checkout -q --detach");
    asAgent(COMMIT + "git rebase -q main");
    assertThat(refusal(new Publication("main", null, false))).contains("holds other work");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aRestoredSessionAddsToAndReplacesWhatItPublishedAfterItsCheckpoint(Workspace.Kind kind) {
    start(kind);
    asAgent(COMMIT + "echo loose >loose");
    worker.save("1-1");
    publish(PUSH);
    moveTo("second", "1-1");

    asAgent("echo more >>loose");
    publish(PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\nThe title\nwork\nfirst\n");
    moveTo("third", "1-1");
    asAgent(AMEND);
    assertThat(refusal(PUSH)).contains(NEEDS_REPLACE);
    publish(REPLACE_AND_PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\namended\nfirst\n");
  }

  @Test
  void whatAnEarlierReleasePublishedIsKnownByItsTrailer() {
    start(WORKTREE);
    asAgent(COMMIT + "echo loose >loose");
    publish(PUSH);
    Disk.delete(directory.resolve("blobs/sessions/s_1/published.json"));
    asAgent(AMEND);

    assertThat(refusal(PUSH)).contains(NEEDS_REPLACE);
    publish(REPLACE_AND_PUSH);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\namended\nfirst\n");
  }

  @Test
  void aCopyOfItsCommitThatTheUserAmendedIsNotTheSessions() {
    start(WORKTREE);
    asAgent("echo work >work");
    publish(new Publication("draft", null, false));
    asUser("git checkout -qb fix draft; git commit -q --amend --no-edit; git checkout -q main");
    assertThat(refusal(REPLACE)).contains("holds other work");
  }

  @Test
  void aFailedPushIsAHalfSuccessThatARepeatCompletes() {
    start(WORKTREE);
    asAgent("echo work >work");
    atOrigin(
        "mkdir -p hooks; printf '#!/bin/sh\\necho frozen; exit 1' >hooks/update; chmod +x hooks/update");

    WorkspacePublished half = publish(PUSH);
    assertThat(half.pushed()).isFalse();
    assertThat(asUser("git rev-parse fix")).isEqualTo(half.commit() + "\n");
    assertThat(half.pushError().code()).isEqualTo("git_failed");
    assertThat(half.pushError().message())
        .startsWith("Committed " + half.commit() + " to the branch 'fix', but the push failed.")
        .contains("frozen");
    assertThatThrownBy(
            () ->
                worker.ask(
                    workspace,
                    site -> new WorkerRequest.Publish(site, PUSH, false, null),
                    WorkspacePublished.class))
        .as("a gateway of an earlier release takes any result for a success")
        .hasMessage(half.pushError().message());

    atOrigin("rm hooks/update");
    assertThat(publish(PUSH))
        .isEqualTo(new WorkspacePublished("fix", half.commit(), true, null, null, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"git remote remove origin", "rm -rf ../origin.git"})
  void anOriginThatIsGoneCostsOnlyThePush(String script) {
    start(WORKTREE);
    asAgent("echo work >work");
    asUser(script);
    assertThat(publish(PUSH).pushError().message()).contains("the push failed", "origin");
    assertThat(asUser("git show fix:work")).isEqualTo("work\n");
  }

  @Test
  void aRestoredWorktreePublishesToTheUsersRepositoryUnderItsRules() {
    start(WORKTREE);
    asAgent(COMMIT + "echo loose >loose");
    worker.save("1-1");
    moveTo("second", "1-1");
    assertThat(worker.work.resolve(".git")).isDirectory();
    asUser("git branch old");
    asAgent(
        "git config remote.origin.url /nowhere; echo more >more; git add more; git commit -qm more");

    assertThat(refusal(new Publication("main", null, false))).contains("is checked out");
    assertThat(refusal(new Publication("old", null, false))).contains("holds other work");
    assertThat(publish(PUSH).pushed()).isTrue();
    assertThat(asUser(SUBJECTS + "; git fsck --no-dangling; git status -s"))
        .isEqualTo("The title\nmore\nwork\nfirst\n");
    assertThat(atOrigin("git show fix:loose")).isEqualTo("loose\n");
  }

  @Test
  void theUsersRepositoryTakesNoMalformedObject() {
    start(WORKTREE);
    worker.save("1-1");
    moveTo("second", "1-1");
    asAgent(
        """
        git reset -q "$(printf 'tree %s\\nparent %s\\nauthor broken\\ncommitter T <t@example.com> 1 +0000\\n\\nbad\\n' \\
          $(git rev-parse HEAD^{tree} HEAD) | git hash-object -t commit --literally -w --stdin)"
        echo work >work""");
    String packs = asUser("ls .git/objects/pack");

    assertThat(refusal(LOCAL)).contains("index-pack", "missingEmail");
    assertThat(asUser("ls .git/objects/pack; git branch --list fix")).isEqualTo(packs);
  }
}
