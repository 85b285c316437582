package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static dev.drover.model.event.Workspace.Kind.WORKTREE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.DiffScope;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.inbox.WorkspaceOrigin;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a merge makes of the commits that people add to a session's branch, or take from it. */
@Tag("slow")
class MergeBranchTest extends MergingFixture {
  private static final String UPSTREAM = "echo up >upstream; git add .; git commit -qm upstream";

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aPersonsCommitReachesTheFilesAndTheNextPushKeepsIt(Workspace.Kind kind) {
    startAndPush(kind);
    asColleague("fix", "echo edited >work; " + THEIRS);
    asAgent("echo more >more");

    assertThat(merge())
        .isEqualTo(
            new MergeResult(new MergeResult.Branch("fix", tipOf("fix"), true, List.of()), null));
    assertThat(asAgent("cat work theirs more")).isEqualTo("edited\ntheirs\nmore\n");
    String head = asAgent("git rev-parse HEAD");
    assertThat(merge().branch().cameIn()).isFalse();
    assertThat(asAgent("git rev-parse HEAD")).isEqualTo(head);

    pushForward();
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\ntheirs\nThe title\nfirst\n");
    assertThat(addedAtOrigin()).containsExactly("more", "theirs", "work");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "git checkout -qb fix"})
  void theAgentsOwnCommitsStayInTheHistory(String first) {
    start(CLONE);
    turn(first + "\necho work >work");
    publish(PUSH);
    asColleague("fix", THEIRS);
    turn("echo again >work; git add .; git commit -qm mine; echo loose >loose");

    assertThat(merge().conflicts()).isEmpty();
    pushForward();
    assertThat(atOrigin(SUBJECTS).lines()).contains("mine", "theirs");
    assertThat(atOrigin("git show fix:work fix:loose")).isEqualTo("again\nloose\n");
  }

  @Test
  void afterAMergeAnAmendedHistoryNeedsNoReplace() {
    start(CLONE);
    turn("echo work >work; git add .; git commit -qm work");
    publish(PUSH);
    turn("echo better >work; git commit -qam amended --amend");

    assertThat(merge().branch().cameIn()).isFalse();
    pushForward();
    assertThat(atOrigin("git show fix:work")).isEqualTo("better\n");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void whatAForcedPushDropsStaysDroppedAndUnpublishedWorkIsKept(Workspace.Kind kind) {
    start(kind);
    turn("echo work >work; echo key >leak; git add .; git commit -qm leaky");
    publish(PUSH);
    asColleague("fix", "git rm -q leak; git commit -q --amend -m clean");
    turn("echo more >more");

    assertThat(merge().branch().cameIn()).isTrue();
    asAgent("test ! -e leak");
    pushForward();
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\nclean\nfirst\n");
    assertThat(addedAtOrigin()).containsExactly("more", "work");
  }

  @Test
  void aBranchThatIsSetBackLosesBothPushedAndMergedCommits() {
    startAndPush(CLONE);
    asColleague("fix", THEIRS);
    merge();
    asColleague("fix", "git reset -q --hard HEAD^");
    assertThat(merge().branch().cameIn()).isTrue();
    turn("test ! -e theirs; echo second >second");
    pushForward();

    asColleague("fix", "git reset -q --hard HEAD^");
    assertThat(merge().branch().cameIn()).isTrue();
    turn("test ! -e second; echo third >third");
    assertThat(merge().branch().cameIn()).isFalse();
    pushForward();
    assertThat(addedAtOrigin()).containsExactly("third", "work");
  }

  @Test
  void aCommitThatWasNeverPushedCountsAsUnpublished() {
    startAndPush(WORKTREE);
    turn("echo more >more");
    publish(LOCAL);
    asColleague("fix", "git commit -q --amend -m reworded");

    merge();
    pushForward();
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\nreworded\nfirst\n");
    assertThat(addedAtOrigin()).containsExactly("more", "work");
  }

  @ParameterizedTest
  @ValueSource(strings = {"git merge -q --no-edit origin/main", "git rebase -q origin/main"})
  void aBranchThatThePersonHasUpdatedAddsNothingOfTheBaseToTheDiff(String update) {
    startAndPush(CLONE);
    asColleague("main", UPSTREAM);
    asColleague("fix", update);

    merge();
    assertThat(asAgent("cat upstream")).isEqualTo("up\n");
    assertThat(currentPatch()).contains("+work").doesNotContain("upstream");
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void theBaseBecomesAnAncestorOfTheBranch(Workspace.Kind kind) {
    startAndPush(kind);
    asColleague("main", UPSTREAM);
    String usersMain = asUser("git rev-parse main; git status -s");

    assertThat(merge("main").base())
        .isEqualTo(new MergeResult.Branch("main", tipOf("main"), true, List.of()));
    assertThat(merge("main").base().cameIn()).isFalse();
    pushForward();
    atOrigin("git merge-base --is-ancestor main fix");
    assertThat(currentPatch()).contains("+work").doesNotContain("upstream");
    assertThat(asUser("git rev-parse main; git status -s")).isEqualTo(usersMain);
  }

  @Test
  void anUnpublishedMergeOfTheBaseOutlivesARewrite() {
    startAndPush(CLONE);
    asColleague("main", UPSTREAM);
    merge("main");
    asColleague("fix", "git commit -q --amend -m reworded");

    merge();
    pushForward();
    assertThat(atOrigin("git diff --name-only main...fix")).isEqualTo("work\n");
    assertThat(atOrigin(SUBJECTS)).doesNotContain("The title");
  }

  @Test
  void aSessionThatBeganOnTheBranchFollowsItsRewrite() {
    asUser("git checkout -qb fix; echo key >leak; " + THEIRS + "; git push -q origin fix");
    workspace = Workspace.cloneOf(origin.toString()).withRef("fix");
    turn("echo work >work");
    asColleague("fix", "git rm -q leak; git commit -q --amend -m clean");

    merge();
    pushForward();
    assertThat(addedAtOrigin()).containsExactly("theirs", "work");
  }

  @Test
  void whatCannotBeMergedIsRefusedAndChangesNoFile() {
    startAndPush(CLONE);
    asColleague("fix", THEIRS);
    String files = worker.fingerprint(worker.work);

    assertThatThrownBy(() -> merge("nowhere")).hasMessageContaining("no branch 'nowhere'");
    assertThatThrownBy(() -> merge("a..b")).hasMessageContaining("no name that git takes");
    activity = AgentActivity.WORKING;
    assertThatThrownBy(this::merge).matches(ErrorCode.INTERRUPTED::matches);
    activity = AgentActivity.IDLE;
    asAgent("git bisect start >/dev/null");
    assertThatThrownBy(this::merge).hasMessageContaining("a bisection");
    asAgent("git bisect reset");
    asUser("mv ../origin.git ../away.git");
    assertThatThrownBy(this::merge).matches(ErrorCode.GIT_FAILED::matches);
    assertThat(worker.fingerprint(worker.work)).isEqualTo(files);
  }

  @Test
  void aMoveOfASubmoduleThatIsCheckedOutIsRefused() {
    start(CLONE);
    turn(
        "git -c protocol.file.allow=always submodule -q add '%s' lib; git commit -qm lib"
            .formatted(origin));
    publish(PUSH);
    asColleague(
        "fix",
        "git update-index --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm bump");

    assertThatThrownBy(this::merge).hasMessageContaining("moves the submodule 'lib'");
  }

  @Test
  void aUsersOwnDirectoryIsRefused() {
    start(Workspace.Kind.DIRECTORY);
    assertThatThrownBy(this::merge).hasMessageContaining("your own directory");
  }

  @Test
  void aClonesOriginIsItsUrlWhateverTheAgentSets() {
    start(CLONE);
    asAgent("git remote set-url origin https://elsewhere.invalid/x.git; git checkout -qb other");
    assertThat(answer(WorkerRequest.FindOrigin::new))
        .isEqualTo(new WorkspaceOrigin(origin.toString(), "main"));
  }

  @ParameterizedTest
  @EnumSource(names = {"WORKTREE", "DIRECTORY"})
  void aUsersOriginIsGivenWithoutItsLogin(Workspace.Kind kind) {
    start(kind);
    asUser("git remote set-url origin https://ann:p@ss@forge.invalid/acme/shop.git");
    assertThat(answer(WorkerRequest.FindOrigin::new))
        .isEqualTo(new WorkspaceOrigin("https://forge.invalid/acme/shop.git", "main"));
    asUser("git remote remove origin");
    assertThat(answer(WorkerRequest.FindOrigin::new)).isEqualTo(new WorkspaceOrigin(null, "main"));
  }

  private String currentPatch() {
    DiffScope scope = DiffScope.ALL.withBase(DiffScope.Base.CURRENT);
    Blob patch = (Blob) answer(site -> new WorkerRequest.Compare(site, scope, false));
    return new String(worker.blobs.read(patch), UTF_8);
  }
}
