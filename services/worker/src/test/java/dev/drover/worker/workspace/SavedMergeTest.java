package dev.drover.worker.workspace;

import static dev.drover.model.event.Workspace.Kind.CLONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.Workspace;
import dev.drover.model.session.Edit;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A merge is what the next turn sees, on whichever worker that runs. */
@Tag("slow")
class SavedMergeTest extends MergingFixture {
  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void anotherWorkerRestoresTheMergeWithItsConflicts(Workspace.Kind kind) {
    startAndPush(kind);
    asColleague("fix", THEIRS);
    asColleague("main", "echo main >work; git add .; git commit -qm upstream");
    merge("main");
    String state = "git rev-parse HEAD MERGE_HEAD origin/main; git status -s; cat work theirs";
    String merged = asAgent(state);

    moveTo("second", checkpoint);
    assertThat(asAgent(state)).isEqualTo(merged);
    turn("echo both >work");
    moveTo("third", checkpoint);
    assertThat(asAgent("cat work")).isEqualTo("both\n");
    pushForward();
    atOrigin("git merge-base --is-ancestor main fix");

    moveTo("fourth", checkpoint);
    turn("echo more >more");
    pushForward();
    assertThat(atOrigin("git show fix:work fix:more")).isEqualTo("both\nmore\n");
    assertThat(worker.events).isEmpty();
  }

  @Test
  void aWorkerThatComesBackTakesTheMergeThatAnotherMade() {
    startAndPush(CLONE);
    asColleague("fix", THEIRS);
    moveTo("second", checkpoint);
    merge();

    moveTo("first", checkpoint);
    assertThat(turn("cat theirs; echo more >more")).isEqualTo("theirs\n");
    pushForward();
    assertThat(addedAtOrigin()).containsExactly("more", "theirs", "work");
  }

  @Test
  void aRewriteIsFollowedOnAWorkerThatNeverHadThePushedCommit() {
    start(CLONE);
    turn("echo work >work; echo key >leak");
    publish(PUSH);
    asColleague("fix", "git rm -q leak; git commit -q --amend -m clean");
    moveTo("second", checkpoint);
    turn("echo more >>work");

    assertThat(merge().conflicts()).isEmpty();
    moveTo("third", checkpoint);
    pushForward();
    assertThat(atOrigin(SUBJECTS + "; git show fix:work"))
        .isEqualTo("The title\nclean\nfirst\nwork\nmore\n");
    assertThat(addedAtOrigin()).containsExactly("work");
  }

  @Test
  void aMergeThatATurnMissedIsMadeAgainAndRevertsNothing() {
    startAndPush(CLONE);
    asColleague("fix", THEIRS);
    WorkerDisk first = worker;
    try (WorkerDisk second = new WorkerDisk(directory, "second", 8 << 20)) {
      worker = second;
      merge();
      asAgent("echo second >second");
      pushForward();
    }
    worker = first;
    asAgent("echo more >more");
    checkpoint = worker.save("2-1").id().toString();

    assertThat(merge().branch().cameIn()).isTrue();
    pushForward();
    assertThat(addedAtOrigin()).containsExactly("more", "second", "theirs", "work");
  }

  @Test
  void aPersonsEditsComeBeforeAndAfterTheMergeAsTheyDid() {
    startAndPush(CLONE);
    asColleague("fix", "echo theirs >work; git commit -qam theirs");
    Edit before = edit(1, "mine\n");
    answer(
        site ->
            new WorkerRequest.Merge(
                new WorkerRequest.WorkspaceSource(
                    site.session(), site.settings(), site.checkpoint(), List.of(before), null),
                "fix",
                null));
    RestorePoint point =
        new RestorePoint(
            workspace, CheckpointId.parse(checkpoint), List.of(before, edit(2, "both\n")));

    worker.close();
    worker = new WorkerDisk(directory, "second", 8 << 20);
    worker.at(requests -> requests.prepare(point, ConversationFiles.NONE, event -> {}));
    pushForward();
    assertThat(atOrigin("git show fix:work")).isEqualTo("both\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMergedCopyIsDeletedUnlessItHasOtherUnsavedWork(boolean hasOtherWork) {
    startAndPush(CLONE);
    turn("echo more >more");
    asColleague("fix", THEIRS);
    merge();
    pushForward();
    asAgent(hasOtherWork ? "echo late >late" : "");

    worker.at(
        requests -> {
          requests.discardIfSavedAs(CheckpointId.parse(checkpoint));
          return true;
        });
    assertThat(Files.exists(worker.work)).isEqualTo(hasOtherWork);
  }

  private Edit edit(long seq, String text) {
    return new Edit(
        seq, "work", worker.blobs.put(WorkerDisk.SESSION, text.getBytes(UTF_8), "text/plain"));
  }
}
