package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The real claude and codex meet their providers' limits, fail a check, and share a session. Only
 * their model is a stub.
 */
@Tag("tools")
class RealRecoveryIT {
  /** Long enough to kill the server in. */
  private static final int RESET_SECONDS = 20;

  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine = RealAgents.machine(directory, "");
    server = machine.serve();
  }

  @AfterEach
  void liftTheLimits() {
    Offline.setRules(machine, "[]");
  }

  private static Watched start(String agent, Recovery recovery) {
    return server.start(
        NewSession.of(agent)
            .withApprovals("allow")
            .withOptions(SessionOptions.builder().recovery(recovery).build()));
  }

  @Test
  void aJobWaitsForTheResetThroughAKillAndThenFinishesOnceInTheSameConversation() {
    Recovery waits = new Recovery(Duration.ofHours(1), List.of());
    List<Watched> sessions = List.of(start("claude", waits), start("codex", waits));
    sessions.forEach(session -> session.prompt("Remember me"));
    sessions.forEach(session -> session.first(TurnCompleted.class));
    Offline.setRules(
        machine,
        """
        [{'match':'/messages','status':429,'headers':{'retry-after':'%1$d'}},
         {'match':'/responses','status':429,'body':{'error':{'type':'usage_limit_reached','resets_at':%2$d}},
          'headers':{'x-codex-primary-used-percent':'100','x-codex-primary-window-minutes':'300','x-codex-primary-reset-at':'%2$d'}}]"""
            .formatted(RESET_SECONDS, Instant.now().getEpochSecond() + RESET_SECONDS));
    List<PromptId> jobs =
        sessions.stream().map(session -> session.prompt("RUN: echo once >>job.txt")).toList();
    List<SessionView> waiting =
        sessions.stream()
            .map(
                session ->
                    session.until(
                        view -> view.activity().resumeAt() != null && view.worker() == null))
            .toList();

    server.process.kill();
    liftTheLimits();
    server = machine.serve();

    for (int i = 0; i < sessions.size(); i++) {
      Watched session = server.watch(sessions.get(i).id);
      PromptId followUp = jobs.get(i).followUp();
      TurnCompleted cut = session.endOf(jobs.get(i));
      assertThat(cut.continues()).isTrue();
      assertThat(waiting.get(i).state()).isEqualTo(SessionState.PENDING);
      assertThat(waiting.get(i).activity().resumeAt()).isEqualTo(cut.error().retryAt());
      assertThat(session.endOf(followUp).status())
          .as("%s", session)
          .isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(
              session
                  .first(
                      event -> event.data() instanceof TurnStarted && followUp.equals(event.turn()))
                  .time())
          .isAfterOrEqualTo(cut.error().retryAt());
      assertThat(session.file("job.txt")).isEqualTo("once\n");
      assertThat(session.turn("RECALL").text()).isEqualTo("First prompt: Remember me");
    }
  }

  @Test
  void codexFinishesWhatClaudeBeganAndClaudeThenReturnsToItsOwnConversation() {
    Watched session = start("claude", new Recovery(null, List.of(new AgentChoice("codex", null))));
    // Claude runs its tool, and is refused when it reports back.
    Offline.setRules(
        machine, "[{'match':'tool_result','status':429,'headers':{'retry-after':'3600'}}]");
    PromptId job =
        session.prompt(
            "RUN: if [ -e steps ]; then echo finished >>steps; else echo begun >steps; fi");

    assertThat(session.endOf(job).error().kind()).isEqualTo(Failure.Kind.RATE_LIMITED);
    assertThat(session.endOf(job.followUp()).status())
        .as("%s", session)
        .isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(session.file("steps")).isEqualTo("begun\nfinished\n");
    assertThat(lastRequest("/responses"))
        .containsSubsequence(
            "Tool: Bash if [ -e steps ]", "Agent claude (failed)", "The request was:");

    liftTheLimits();
    assertThat(session.turn("RECALL").text()).startsWith("First prompt: RUN: if [ -e steps ]");
    assertThat(lastRequest("/messages"))
        .contains("since your last one", "Agent codex (succeeded)")
        .doesNotContain("Agent claude (failed)");
  }

  @Test
  void claudeWritesCodexReviewsAndEachRemembersAlsoWhenTheWorkersDiskIsLost() {
    Watched session = start("claude", null);
    session.prompt("RUN: echo draft >notes");
    session.endOf(toCodex(session, "RUN: cat notes"));
    session.park();
    session
        .all(ConversationUpdated.class)
        .forEach(
            conversation ->
                machine
                    .exec(
                        "sh",
                        "-c",
                        "find ~/.claude/projects ~/.codex/sessions -name \"*$0*\" -type f -delete",
                        conversation.id())
                    .succeeds());
    Disk.delete(machine.data.resolve("worker/sessions/" + session.id));
    server.client.resume(session.id, null);

    assertThat(session.turn("RECALL").text())
        .as("%s", session)
        .isEqualTo("First prompt: RUN: echo draft >notes");
    assertThat(lastRequest("/messages"))
        .containsSubsequence("User: RUN: cat notes", "Agent codex (succeeded)", "draft");
    assertThat(session.endOf(toCodex(session, "RECALL")).text())
        .as("%s", session)
        .isEqualTo("First prompt: RUN: cat notes");
    assertThat(session.all(TurnStarted.class))
        .map(TurnStarted::agent)
        .containsExactly(null, "codex", null, "codex");

    session.turn("Hello");
    Watched fork = server.fork(session, NewFork.at(null));
    assertThat(fork.turn("RECALL").text()).isEqualTo("First prompt: RUN: echo draft >notes");
    server.client.delete(fork.id);
    assertThat(session.endOf(toCodex(session, "RECALL")).text())
        .as("A fork takes nothing of its original's with it")
        .isEqualTo("First prompt: RUN: cat notes");
  }

  /** The stub runs what follows "RUN:", so the fix can come only from the test's output. */
  @Test
  void claudeFailsATestGetsItsOutputAndPassesAtTheSecondAttempt() {
    String setup =
        """
    cat >test.sh <<'END'
    sum=$(sh add.sh 2 3)
    [ "$sum" = 5 ] || { echo "2 + 3 gave $sum. RUN: sed -i s/-/+/ add.sh"; exit 1; }
    END""";
    Watched session =
        server.start(
            NewSession.of("claude")
                .withApprovals("allow")
                .withWorkspace(Workspace.SCRATCH.withSetup(setup))
                .withVerify(new Verify("sh test.sh", null, null, List.of("test.sh"))));

    PromptId job = session.prompt("RUN: echo 'expr $1 - $2' >add.sh");
    TurnCompleted first = session.endOf(job);
    assertThat(first.continuesAfterCheck()).as("%s", session).isTrue();
    assertThat(first.check().output()).startsWith("2 + 3 gave -1.");
    TurnCompleted second = session.endOf(job.followUp());

    assertThat(second.status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(second.check().passed()).isTrue();
    assertThat(session.all(CheckStarted.class)).map(CheckStarted::attempt).containsExactly(1, 2);
    assertThat(Offline.requestsOf(machine).lines())
        .as("One request has the first prompt, and then the output")
        .anyMatch(
            request ->
                request.contains("RUN: echo 'expr $1 - $2'") && request.contains("2 + 3 gave -1."));
    assertThat(server.fork(session, NewFork.at(job)).file("add.sh")).isEqualTo("expr $1 - $2\n");
  }

  private static PromptId toCodex(Watched session, String text) {
    return server.client.prompt(session.id, NewPrompt.of(text).to("codex", null)).id();
  }

  private static String lastRequest(String path) {
    return Offline.requestsOf(machine)
        .lines()
        .filter(
            request ->
                request.contains("\"url\":\"/v1" + path)
                    && request.contains("earlier-conversation"))
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }
}
