package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.Workspace;
import dev.drover.model.session.Rewinds;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a rewind does to a worker's copy, with real git. */
@Tag("slow")
class RewindTest extends MergingFixture {
  private static final String STATE = "git rev-parse HEAD; git status -s; git stash list";
  private static final String ID = "0123456789abcdef";
  private static final ConversationFiles MEMORY = new ConversationFiles(List.of(".bot"), ID);

  private int rewinds;

  /** Returns the checkpoint to which an undo goes. The copy is still as it was. */
  private String prepareRewind(String target, RewindScope what) {
    rewinds++;
    WorkerRequest.Rewind request =
        new WorkerRequest.Rewind(
            WorkerDisk.siteOf(workspace, checkpoint),
            what,
            CheckpointId.parse(target),
            Rewinds.checkpointBefore(1, rewinds),
            Rewinds.checkpointAfter(1, rewinds),
            List.of(),
            List.of());
    return worker.at(requests -> requests.prepareRewind(request, MEMORY)).toString();
  }

  private String rewind(String target, RewindScope what) {
    String before = prepareRewind(target, what);
    checkpoint = Rewinds.checkpointAfter(1, rewinds).toString();
    answer(WorkerRequest.Refresh::new);
    return before;
  }

  @ParameterizedTest
  @EnumSource(names = {"CLONE", "WORKTREE"})
  void theFilesAndGitGoBackAndAnUndoHasWhatNoCheckpointHeld(Workspace.Kind kind) {
    start(kind);
    turn("echo two >a.txt; git commit -qam two; echo new >new; git add new");
    String first = checkpoint;
    String then = asAgent(STATE) + worker.fingerprint(worker.work);
    turn("git commit -qm three; rm b.txt; chmod +x run.sh");
    asAgent("echo late >late");
    String later = asAgent(STATE) + worker.fingerprint(worker.work);

    String before = rewind(first, RewindScope.BOTH);
    assertThat(asAgent(STATE) + worker.fingerprint(worker.work)).isEqualTo(then);

    rewind(before, RewindScope.BOTH);
    assertThat(asAgent(STATE) + worker.fingerprint(worker.work)).isEqualTo(later);
    assertThat(worker.work.getParent()).isDirectoryNotContaining("glob:**/unsaved-*");
    moveTo("second", checkpoint);
    assertThat(asAgent(STATE) + worker.fingerprint(worker.work)).isEqualTo(later);
  }

  @Test
  void ignoredFilesStayAndOneThatWouldBecomeAChangeWaitsForTheUndo() {
    start(Workspace.Kind.CLONE);
    turn(
        "mkdir ignored .venv; echo dep >ignored/dep; echo '*' >.venv/.gitignore; echo py >.venv/py");
    String first = checkpoint;
    turn("echo .env >>.gitignore; echo key >.env; echo deep >dir/ignored");

    String before = rewind(first, RewindScope.BOTH);
    assertThat(asAgent("git status -s; cat ignored/dep .venv/py dir/ignored"))
        .isEqualTo("dep\npy\ndeep\n");

    rewind(before, RewindScope.BOTH);
    assertThat(asAgent("cat ignored/dep .env")).isEqualTo("dep\nkey\n");
  }

  @Test
  void oneThatTheLogNeverAcceptsChangesNothing() {
    start(Workspace.Kind.CLONE);
    turn("echo one >work");
    String first = checkpoint;
    turn("echo two >work; echo dep >ignored");
    asAgent("echo late >late");

    prepareRewind(first, RewindScope.BOTH);
    worker.prepare(workspace, checkpoint);

    assertThat(asAgent("cat work late ignored")).isEqualTo("two\nlate\ndep\n");
    moveTo("second", worker.save("2-1").id().toString());
    assertThat(asAgent("cat work late")).isEqualTo("two\nlate\n");
  }

  @Test
  void aMergeIsTakenBackOnEveryWorkerAndAPushAfterwardsOnlyAddsToTheBranch() {
    startAndPush(Workspace.Kind.CLONE);
    String first = checkpoint;
    turn("echo more >more");
    pushForward();
    asColleague("main", THEIRS);
    merge("main");

    String before = rewind(first, RewindScope.FILES);
    moveTo("second", checkpoint);
    assertThat(worker.work.resolve("theirs")).doesNotExist();
    pushForward();
    assertThat(addedAtOrigin()).containsExactly("work");

    rewind(before, RewindScope.FILES);
    assertThat(asAgent("cat theirs more")).isEqualTo("theirs\nmore\n");
  }

  @Test
  void aMergeThatComesBetweenARewindsStepsIsMovedAsideAndNotDeleted() {
    startAndPush(Workspace.Kind.CLONE);
    asColleague("main", THEIRS);
    prepareRewind(checkpoint, RewindScope.FILES);
    merge("main");

    checkpoint = Rewinds.checkpointAfter(1, rewinds).toString();
    answer(WorkerRequest.Refresh::new);

    assertThat(worker.work.resolve("theirs")).doesNotExist();
    assertThat(asAgent("cat ../unsaved-*/theirs")).isEqualTo("theirs\n");
  }

  @Test
  void oneThatIsCalledOffDoesNotHideAnotherWorkersLaterMerge() {
    startAndPush(Workspace.Kind.CLONE);
    asColleague("main", THEIRS);
    prepareRewind(checkpoint, RewindScope.FILES);

    moveTo("second", checkpoint);
    merge("main");

    moveTo("first", checkpoint);

    assertThat(worker.work.resolve("theirs")).exists();
  }

  @Test
  void aConversationFromAnotherWorkerNamesThisOnesDirectoryAndNoFileIsTouched() {
    start(Workspace.Kind.CLONE);
    String file = "~/.bot/" + ID;
    String remember = "mkdir -p ~/.bot; echo \"{\\\"cwd\\\":\\\"$PWD\\\"}\" >>" + file;
    asAgent(remember);
    String first = saveWithMemory("1-1");
    moveTo("second", first);
    asAgent(remember + "; echo work >work");
    checkpoint = saveWithMemory("1-2");
    String inode = asAgent("ls -i work");

    rewind(first, RewindScope.CONVERSATION);

    assertThat(asAgent("cat " + file)).isEqualTo("{\"cwd\":\"" + worker.work + "\"}\n");
    assertThat(asAgent("ls -i work")).isEqualTo(inode);
  }

  private String saveWithMemory(String id) {
    worker.at(requests -> requests.save(CheckpointId.parse(id), MEMORY, worker.events::add));
    return id;
  }
}
