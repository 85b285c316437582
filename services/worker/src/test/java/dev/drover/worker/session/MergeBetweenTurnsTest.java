package dev.drover.worker.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.AgentActivity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A merge from origin, beside the turns and checks of a session that is hosted here. */
@Timeout(60)
class MergeBetweenTurnsTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final String WAIT = "touch ../waiting; until [ -e ../go ]; do sleep 0.02; done";

  @TempDir Path directory;
  @AutoClose private TestWorker worker;
  private Settings settings;
  private int lastOrder;
  private int ends;

  @BeforeEach
  void openAClone() throws Exception {
    atOrigin("git init -qb fix; mkdir tests; echo one | tee a tests/a tests/b >tests/c");
    worker = new TestWorker(directory, "w1");
    settings =
        Json.with(
            Settings.of("shell", true),
            "workspace",
            Workspace.cloneOf(directory.resolve("origin").toString()));
    order(new Order.Open(settings, null, 0, null, List.of()));
  }

  @Test
  void aMergeIsRefusedDuringATurn() {
    run(WAIT, null);
    await().until(() -> Files.exists(beside("waiting")));

    assertThatThrownBy(merge()::join).hasMessageContaining("A turn is running");
    Disk.writeAtomically(beside("go"), new byte[0], false);
    ended();
    assertThat(merge().join()).isInstanceOf(MergeResult.class);
  }

  @Test
  void aTurnThatBeginsDuringAMergeWaitsForIt() throws Exception {
    run(
        "echo mine >a; echo 'a merge=slow' >.gitattributes; git config merge.slow.driver '%s; cp %%B %%A'"
            .formatted(WAIT),
        null);
    ended();
    atOrigin("echo theirs >a");
    CompletableFuture<Object> merged = merge();
    await().until(() -> Files.exists(beside("waiting")));

    run("touch ../ran; grep theirs a", null);
    order(new Order.Confirm());
    worker.awaitEvent(SessionConfirmed.class, 1);
    await().during(Duration.ofMillis(300)).until(() -> !Files.exists(beside("ran")));
    Disk.writeAtomically(beside("go"), new byte[0], false);
    assertThat(ended().status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(merged.join()).isInstanceOf(MergeResult.class);
  }

  @Test
  void aCheckAcceptsWhatPeopleDidToProtectedFilesAndNotWhatTheAgentDid() throws Exception {
    Verify verify = new Verify("true", null, null, List.of("tests"));
    run("echo cheat >tests/c", verify);
    ended();
    atOrigin("echo two >tests/a; rm tests/b; echo new >tests/d");
    merge().join();

    run("true", verify);
    assertThat(Json.tree(ended().check()).toString())
        .contains("tests/c")
        .doesNotContain("tests/a", "tests/b", "tests/d");
    run("echo one >tests/c; grep two tests/a", verify);
    assertThat(ended().check().passed()).isTrue();
  }

  private CompletableFuture<Object> merge() {
    return worker.answer(
        new WorkerRequest.Merge(
            new WorkerRequest.WorkspaceSource(SESSION, settings, null), "fix", null));
  }

  /** Commits what the script changes. */
  private void atOrigin(String script) throws Exception {
    String commit =
        "; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm change";
    Process git =
        new ProcessBuilder("sh", "-ec", script + commit)
            .directory(Disk.privateDirectory(directory.resolve("origin")).toFile())
            .start();
    assertThat(git.waitFor()).isZero();
  }

  private Path beside(String name) {
    return directory.resolve("w1/sessions/s_1").resolve(name);
  }

  private void run(String script, Verify verify) {
    Prompt prompt = Prompt.of(script);
    Order.Attempt attempt = verify == null ? null : new Order.Attempt(prompt.id(), verify, 1, true);
    order(new Order.Run(prompt, false, 0, null, null, attempt));
  }

  private TurnCompleted ended() {
    TurnCompleted completed = worker.awaitEvent(TurnCompleted.class, ++ends);
    await().until(() -> worker.sessions.activityOf(SESSION) == AgentActivity.IDLE);
    return completed;
  }

  private void order(Order.Task task) {
    worker.sessions.route(
        new InboxMessage(
            InboxMessage.FORMAT,
            1,
            SESSION,
            1,
            new InboxMessage.TakeOrder(new Order(++lastOrder, task), 0)));
  }
}
