package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static dev.drover.model.event.Workspace.Kind.WORKTREE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.api.DiffScope;
import dev.drover.model.api.Publication;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.Workspace;
import dev.drover.platform.inbox.WorkerRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A stopped session's work reaches its branch once, whoever repeats the request and whenever. */
class PublishOnceTest extends PublishingFixture {
  private static final String SUBJECTS = "git log --format=%s fix";
  private static final String ONE_COMMIT = "The title\nfirst\n";

  private final List<WorkerDisk> others = new ArrayList<>();

  @AfterEach
  void closeOthers() {
    others.forEach(WorkerDisk::close);
  }

  private void work(Workspace.Kind kind) {
    start(kind);
    stop();
  }

  private void stop() {
    asAgent("echo work >work");
    worker.save("1-1");
    stoppedAt = Instant.parse("2030-01-01T00:00:00Z");
  }

  /** A worker that has the session from its checkpoint, while the first one lives on. */
  private WorkerDisk another() {
    WorkerDisk other = new WorkerDisk(directory, "other" + others.size(), 8 << 20);
    others.add(other);
    other.prepare(workspace, "1-1");
    return other;
  }

  private WorkspacePublished publishOn(WorkerDisk disk, Publication asked) {
    return disk.ask(
        workspace,
        site -> new WorkerRequest.Publish(site, asked, true, stoppedAt),
        WorkspacePublished.class);
  }

  private WorkspacePublished pushed() {
    return new WorkspacePublished(
        "fix", atOrigin("git rev-parse fix").strip(), true, null, null, null);
  }

  /** Publishes as a worker does that dies after its commit and before its push. */
  private void failToPush(WorkerDisk disk) {
    atOrigin("mkdir -p hooks; printf '#!/bin/sh\\nexit 1' >hooks/update; chmod +x hooks/update");
    assertThat(publishOn(disk, PUSH).pushError()).isNotNull();
    atOrigin("rm hooks/update");
  }

  @Test
  void everyWorkerMakesTheSameCommitOfAnUnpushedClone() {
    work(CLONE);
    String commit = publish(LOCAL).commit();
    assertThat(asAgent("git log -1 --format='%aI %cI' fix"))
        .matches("(2030-01-01T00:00:00\\S+\\s){2}");
    assertThat(publishOn(another(), PUSH)).isEqualTo(pushed());
    assertThat(pushed().commit()).isEqualTo(commit);
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void aFileThatTheCheckpointLacksMakesNoSecondCommit(Workspace.Kind kind) {
    work(kind);
    asAgent("echo 'left by the check' >report");
    WorkspacePublished first = publish(PUSH);
    WorkerDisk other = another();

    assertThat(List.of(publishOn(other, PUSH), publishOn(other, PUSH), publish(PUSH)))
        .containsOnly(first);
    assertThat(atOrigin(SUBJECTS)).isEqualTo(ONE_COMMIT);
  }

  @Test
  void ofTwoCommitsThatWereNotPushedTheFirstToArriveCounts() {
    work(CLONE);
    asAgent("echo 'left by the check' >report");
    WorkerDisk other = another();
    failToPush(worker);
    failToPush(other);

    assertThat(List.of(publish(PUSH), publishOn(other, PUSH), publishOn(other, PUSH)))
        .containsOnly(pushed());
    assertThat(atOrigin(SUBJECTS)).isEqualTo(ONE_COMMIT);
    assertThat(other.sh(other.work, "git rev-parse fix origin/fix").lines())
        .containsOnly(pushed().commit());
  }

  @ParameterizedTest
  @CsvSource({"CLONE, true", "CLONE, echo more >report", "WORKTREE, echo more >report"})
  void twoWorkersAtOnceAnswerOneCommit(Workspace.Kind kind, String afterCheckpoint) {
    work(kind);
    asAgent(afterCheckpoint);
    // Neither push ends before both have begun.
    atOrigin(
        """
        mkdir -p hooks arrived
        echo '#!/bin/sh
        touch arrived/$$; until [ $(ls arrived | wc -l) -ge 2 ]; do sleep 0.01; done' >hooks/pre-receive
        chmod +x hooks/pre-receive""");
    List<CompletableFuture<WorkspacePublished>> both =
        Stream.of(worker, another())
            .map(
                disk ->
                    CompletableFuture.supplyAsync(
                        () -> publishOn(disk, PUSH), disk.workspaces.threads()))
            .toList();

    assertThat(both.stream().map(CompletableFuture::join).toList()).containsOnly(pushed());
    assertThat(atOrigin(SUBJECTS)).isEqualTo(ONE_COMMIT);
  }

  @Test
  void aRepeatLeavesWhatOthersHaveAddedSince() {
    work(CLONE);
    WorkspacePublished first = publish(PUSH);
    asColleague("fix", "git commit -q --allow-empty -m theirs");

    assertThat(List.of(publish(PUSH), publishOn(another(), PUSH))).containsOnly(first);
    assertThat(atOrigin(SUBJECTS)).isEqualTo("theirs\n" + ONE_COMMIT);

    asColleague("fix", "git reset -q --hard HEAD~; git commit -q --amend -m rewritten");
    assertThat(refusal(PUSH)).startsWith("conflict").contains("did not publish");
    assertThat(atOrigin(SUBJECTS)).isEqualTo("rewritten\nfirst\n");
  }

  @Test
  void aRepeatAnswersThoughTheUserHasCheckedTheBranchOut() {
    work(WORKTREE);
    WorkspacePublished first = publish(LOCAL);
    asUser("git checkout -q fix; git commit -q --allow-empty -m mine");
    assertThat(publish(LOCAL)).isEqualTo(first);
    assertThat(asUser(SUBJECTS)).isEqualTo("mine\n" + ONE_COMMIT);
  }

  @Test
  void aPersonCanStillEditTheFilesOrRewordTheCommit() {
    work(CLONE);
    publish(PUSH);
    asAgent("echo more >>work");
    failToPush(worker);
    assertThat(publish(PUSH)).isEqualTo(pushed());
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\n" + ONE_COMMIT);

    publish(new Publication("fix", "Reworded", false, true));
    assertThat(refusal(PUSH)).contains("Publish with 'replace'");
    publish(new Publication("fix", "Reworded", true, true));
    assertThat(publishOn(another(), PUSH)).isEqualTo(pushed());
    assertThat(atOrigin(SUBJECTS)).isEqualTo("Reworded\nfirst\n");
  }

  @Test
  void theBranchOfAnEarlierSessionIsTakenOnlyOnceItIsMerged() {
    asUser("git checkout -qb fix; git commit -q --allow-empty -m earlier; git push -q origin fix");
    work(CLONE);
    assertThat(refusal(PUSH)).startsWith("conflict").contains("holds other work");

    asAgent("git merge -q origin/fix");
    assertThat(publish(PUSH)).isEqualTo(pushed());
    assertThat(atOrigin(SUBJECTS)).isEqualTo("The title\nearlier\nfirst\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "file://"})
  void aCheckoutTakesAnyBranchButTheOneThatItIsOn(String scheme) {
    workspace = Workspace.cloneOf(scheme + user);
    worker.prepare(workspace, null);
    stop();

    assertThat(publish(PUSH).pushed()).isTrue();
    assertThat(asUser(SUBJECTS)).isEqualTo(ONE_COMMIT);
    assertThat(publish(new Publication("main", null, true)).pushError().message())
        .contains("refusing to update checked out branch");
    assertThat(asUser("git status --porcelain; git log --format=%s")).isEqualTo("first\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"git commit -q --allow-empty -m later", "git commit -q --amend -m rewritten"})
  void workBuildsOnItsStartCommitWhereverTheBranchHasGone(String move) {
    String start = atOrigin("git rev-parse main").strip();
    asColleague("main", "echo up >upstream; git add .; " + move);
    workspace = Workspace.cloneOf(origin.toString()).withRef(start);
    worker.prepare(workspace, null);
    stop();

    assertThat(publishOn(another(), PUSH)).isEqualTo(pushed());
    assertThat(atOrigin("git rev-parse fix~; git diff --name-only fix~ fix"))
        .isEqualTo(start + "\nwork\n");
    DiffScope current = new DiffScope(null, null, DiffScope.Base.CURRENT);
    Blob patch =
        worker.ask(workspace, site -> new WorkerRequest.Compare(site, current, false), Blob.class);
    assertThat(worker.blobs.read(patch)).asString().contains("+work").doesNotContain("upstream");
  }

  @Test
  void aBranchThatHeldOtherWorkIsFreeOnceOriginHasDeletedIt() {
    work(CLONE);
    String other =
        asAgent(
                "git -c user.name=t -c user.email=t@example.com commit-tree -p HEAD -m other 'HEAD^{tree}'")
            .strip();
    asAgent("git push -q origin " + other + ":refs/heads/fix");
    assertThatThrownBy(() -> publish(PUSH)).hasMessageContaining("holds other work");

    atOrigin("git branch -qD fix");
    assertThat(publish(PUSH)).isEqualTo(pushed());
    assertThat(atOrigin(SUBJECTS)).isEqualTo(ONE_COMMIT);
  }
}
