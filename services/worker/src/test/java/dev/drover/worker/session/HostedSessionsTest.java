package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.AgentExited;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.log.TurnSummary;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.SecretAnswers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Orders go in, and events come out. */
@Timeout(60)
class HostedSessionsTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final Settings SHELL = Settings.of("shell", true);
  private static final String HANG = "echo working; exec sleep 600";

  @TempDir Path directory;
  private TestWorker worker;
  private int epoch = 1;
  private int lastOrder;

  @BeforeEach
  void startWorker() {
    worker = new TestWorker(directory, "w1");
  }

  @AfterEach
  void closeWorker() {
    worker.close();
  }

  @Test
  void aTurnIsConfirmedThenRunThenSavedAndOnlyThenCompleted() {
    open(SHELL);
    order(new Order.Confirm());
    PromptId turn = run("echo hello");

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(worker.events())
        .extracting(Event::type, Event::turn, Event::ack)
        .containsExactly(
            tuple("session.confirmed", null, 2),
            tuple("agent.started", turn, 3),
            tuple("output", turn, 3),
            tuple("agent.exited", turn, 3),
            tuple("checkpoint.saved", turn, 3),
            tuple("turn.completed", turn, 3));
    assertThat(worker.events())
        .extracting(Event::epoch, Event::time)
        .containsOnly(tuple(1, TestWorker.NOW));
  }

  @Test
  void anotherWorkerGoesOnFromTheCheckpoint() {
    open(SHELL);
    run("echo kept >file");
    CheckpointSaved saved = worker.awaitEvent(CheckpointSaved.class, 1);
    worker.close();

    worker = new TestWorker(directory, "w2");
    nextEpoch();
    order(new Order.Open(SHELL, null, 0, saved.id(), List.of()));
    run("cat file");

    assertThat(worker.awaitEvent(Output.class, 1).lines()).containsExactly("kept");
  }

  @Test
  void anOrderIsTakenOnceAndOnlyInItsTurn() {
    Order.Task run = new Order.Run(Prompt.of("echo once"));
    open(SHELL);
    send(3, run);
    send(2, new Order.Confirm());
    send(2, new Order.Confirm());
    worker.awaitEvent(SessionConfirmed.class, 1);
    assertThat(worker.sessions.report())
        .extracting(WorkerReport.HeldSession::order)
        .containsExactly(2);

    send(3, run);
    send(3, run);
    worker.awaitEvent(TurnCompleted.class, 1);
    send(4, new Order.Stop());
    awaitGone();

    assertThat(types()).containsOnlyOnce("session.confirmed", "agent.started", "turn.completed");
  }

  @Test
  void anInterruptEndsOnlyItsOwnTurnAndGivesItsCause() {
    Failure cause = new Failure(Failure.TIMEOUT, "The task ran past its timeout.");
    open(SHELL);
    PromptId first = run("true");
    worker.awaitEvent(TurnCompleted.class, 1);
    PromptId second = run(HANG);
    worker.awaitEvent(Output.class, 1);

    order(new Order.Interrupt(first, new Failure("late", "For a turn that is over.")));
    order(new Order.Interrupt(second, cause));

    assertThat(worker.awaitEvent(TurnCompleted.class, 2))
        .extracting(TurnCompleted::status, TurnCompleted::error)
        .containsExactly(TurnStatus.TIMED_OUT, cause);
  }

  @Test
  void aStopEndsTheTurnAndItsProcessAndThenReleasesTheSession() {
    long pid = startHanging();

    order(new Order.Stop());
    awaitGone();

    assertThat(types()).endsWith("checkpoint.saved", "turn.completed", "session.released");
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status())
        .isEqualTo(TurnStatus.INTERRUPTED);
    assertThat(worker.awaitEvent(SessionReleased.class, 1).reason()).isEqualTo("stopped");
    assertThat(ProcessHandle.of(pid)).isEmpty();
  }

  @Test
  void aRevokedEpochEndsItsAgentWritesNoEndAndCannotBeOpenedAgain() {
    long pid = startHanging();

    route(new InboxMessage.Revoke());
    awaitGone();
    send(1, new Order.Open(SHELL, null, 0, null, List.of()));

    assertThat(ProcessHandle.of(pid)).isEmpty();
    assertThat(types()).doesNotContain("checkpoint.saved", "turn.completed", "session.released");
    assertThat(worker.sessions.report()).isEmpty();
  }

  @Test
  void aNewEpochStartsOnlyOnceTheOldAgentIsGone() {
    long pid = startHanging();

    nextEpoch();
    open(SHELL);
    run("! kill -0 " + pid + " 2>/dev/null");

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(worker.events()).extracting(Event::epoch).isSorted().endsWith(2);
  }

  @Test
  void aCrashFailsItsTurnButKeepsItsWorkForTheNext() {
    open(SHELL);
    run("echo half >file; kill -9 $$");
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status()).isEqualTo(TurnStatus.FAILED);
    assertThat(worker.awaitEvent(AgentExited.class, 1).signal()).contains("KILL");
    assertThat(types()).endsWith("checkpoint.saved", "turn.completed");

    run("cat file");

    assertThat(worker.awaitEvent(Output.class, 1).lines()).containsExactly("half");
  }

  @Test
  void anAgentThatCannotBeProvidedFailsTheTurnWithTheReason() {
    open(Settings.of("missing", true));
    run("true");

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).error().code()).isEqualTo("unknown_agent");
  }

  /** An earlier release stored any timeout. */
  @ParameterizedTest
  @CsvSource({"10m, PT10M", "9999999d, P36500D"})
  void anApprovalExpiresByTheClockAndItsDenialReachesTheAgent(String timeout, Duration wait) {
    worker.scripts.put(
        "ask", agent -> agent.emit(InteractionRequested.permission("i", "rm", null, null)));
    open(Json.with(SHELL, "approvalTimeout", timeout));
    run("ask");

    assertThat(worker.awaitEvent(InteractionRequested.class, 1).expiresAt())
        .isEqualTo(TestWorker.NOW.plus(wait));
    order(new Order.Resolve(InteractionResolved.of("i", Decision.DENY, "timeout")));
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text()).isEqualTo("DENY by timeout");
  }

  @Test
  void impossibleUsageReachesTheLogBoundedAndWithANotice() {
    Usage impossible = new Usage("m", -5, 0, 0, 7, Double.POSITIVE_INFINITY);
    worker.scripts.put(
        "spend", agent -> agent.emit(TurnCompleted.succeeded("").withUsage(impossible)));
    open(SHELL);
    run("spend");

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).usage())
        .isEqualTo(new Usage("m", 0, 0, 0, 7, 100_000.0));
    assertThat(worker.awaitEvent(Notice.class, 1).text()).contains("cannot be true");
  }

  @Test
  void aMessageWhoseNamesAloneFillARecordStillGetsAPreview() {
    JsonNode deep = Json.object();
    for (int level = 0; level < 150; level++) {
      deep = Json.object().set("k".repeat(10_000), deep);
    }
    Native message = new Native(deep);
    worker.scripts.put(
        "flood", agent -> List.of(message, TurnCompleted.succeeded("")).forEach(agent::emit));
    open(SHELL);
    run("flood");

    worker.awaitEvent(TurnCompleted.class, 1);
    assertThat(worker.events())
        .filteredOn(event -> event.full() != null)
        .extracting(Event::type)
        .containsExactly("native");
  }

  @Test
  void aSecretThatTheAgentPrintsNeverReachesTheLog() {
    open(SHELL);
    run("echo \"key $KEY\"");

    assertThat(worker.awaitEvent(Output.class, 1).text())
        .startsWith("key ")
        .doesNotContain(TestWorker.SECRET);
  }

  @Test
  void aBriefingPutsTheEarlierTurnsInFrontOfThePrompt() {
    worker.history.add(
        new TurnSummary(
            Prompt.of("fix it"), "shell", TurnStatus.SUCCEEDED, "Fixed.", List.of(), 7, List.of()));
    open(SHELL);
    order(new Order.Run(Prompt.of("repeat the prompt"), true));

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text())
        .containsSubsequence("User: fix it", "Fixed.", "repeat the prompt");
  }

  @Test
  void aTurnThatPassesTheOutputLimitFailsAndTheNextBeginsAfresh() {
    worker.outputLimitBytes = 256L << 10;
    open(SHELL);
    run("echo kept >file; exec yes");

    TurnCompleted cut = worker.awaitEvent(TurnCompleted.class, 1);
    assertThat(cut.status()).isEqualTo(TurnStatus.FAILED);
    assertThat(cut.error().code()).isEqualTo("resource_limit");
    assertThat(cut.error().message()).contains("limits.sessionOutput (256KiB)", "raise the limit");
    assertThat(printed().length()).isBetween(1, 256 << 10);
    assertThat(types()).endsWith("checkpoint.saved", "turn.completed");

    run("head -c 200000 /dev/zero | tr '\\0' x; cat file");
    assertThat(worker.awaitEvent(TurnCompleted.class, 2).status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(printed()).endsWith("xkept\n");
  }

  @Test
  void anAgentThatIgnoresTheInterruptAtTheOutputLimitIsEnded() {
    worker.outputLimitBytes = 1000L;
    worker.scripts.put("flood", agent -> agent.emit(new ToolOutput("c", "x".repeat(1001))));
    open(SHELL);
    run("flood");

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).error().code())
        .isEqualTo("resource_limit");
    assertThat(types()).doesNotContain("tool.output");
  }

  @Test
  void aMessageCountsOnceAndATurnThatLostOutputNeverSucceeds() {
    worker.outputLimitBytes = 1000L;
    for (int chars : List.of(500, 501)) {
      String text = "é".repeat(chars);
      worker.scripts.put(
          "say " + chars,
          agent -> {
            agent.emit(new MessageDelta("m", text));
            agent.emit(new MessageCompleted("m", text));
            agent.emit(TurnCompleted.succeeded(text));
          });
    }
    open(SHELL);

    run("say 500");
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status()).isEqualTo(TurnStatus.SUCCEEDED);
    run("say 501");
    assertThat(worker.awaitEvent(TurnCompleted.class, 2))
        .extracting(TurnCompleted::status, TurnCompleted::text)
        .containsExactly(TurnStatus.FAILED, null);
  }

  @Test
  void outputAfterATurnIsDroppedAtTheLimitWithOneNotice() {
    worker.outputLimitBytes = 1000L;
    worker.scripts.put(
        "background",
        agent -> {
          agent.emit(TurnCompleted.succeeded(""));
          for (int i = 0; i < 5; i++) {
            agent.emit(new ToolOutput("c" + i, "x".repeat(400)));
          }
        });
    open(SHELL);
    run("background");

    assertThat(worker.awaitEvent(Notice.class, 1).text()).contains("until the next prompt");
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(types()).endsWith("turn.completed", "tool.output", "tool.output", "notice");
  }

  @Test
  void aLineAgentThatPassesTheOutputLimitAsksForItsSessionsStop() {
    worker.outputLimitBytes = 1000L;
    open(Settings.of("shell", false));
    run("seq 1000");

    assertThat(worker.awaitEvent(ControlRequested.class, 1))
        .matches(stop -> stop.action() == ControlRequested.Action.STOP)
        .matches(stop -> stop.reason().contains("limits.sessionOutput (1000B)"));
    assertThat(worker.awaitEvent(Notice.class, 1).text()).contains("The session is stopped.");
  }

  @ParameterizedTest
  @CsvSource({"QUOTA, 1, true", "QUOTA, 7, false", "AUTH, 1, false"})
  void aTurnContinuesOnlyIfItsRecoveryCoversTheFailure(
      Failure.Kind kind, int hours, boolean continues) {
    Failure error =
        new Failure("api_error", "No.", kind, TestWorker.NOW.plus(Duration.ofHours(hours)));
    worker.scripts.put("fail", agent -> agent.emit(TurnCompleted.failed(error)));
    open(SHELL);
    order(
        new Order.Run(
            Prompt.of("fail"), false, 0, new Recovery(Duration.ofHours(6), List.of()), null, null));

    TurnCompleted end = worker.awaitEvent(TurnCompleted.class, 1);
    assertThat(end.error()).isEqualTo(error);
    assertThat(end.continues()).isEqualTo(continues);
    assertThat(end.credential() != null).isEqualTo(continues);
  }

  @Test
  void aFollowUpRepeatsTheWholeRequestAndAReturningAgentHearsOnlyOfLaterTurns() {
    Prompt request = Prompt.of("x".repeat(10_000) + "\nrepeat the prompt");
    worker.history.add(
        new TurnSummary(
            Prompt.of("remembered"), "shell", TurnStatus.SUCCEEDED, "", List.of(), 5, List.of()));
    worker.history.add(
        new TurnSummary(
            request, "other", TurnStatus.FAILED, "", List.of(), 9, List.of("never touch prod")));
    open(SHELL);
    order(new Order.Run(Prompt.of("Go on."), true, 7, null, request.id(), null));

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text())
        .containsSubsequence("since your last one", "never touch prod", "Agent other (failed)")
        .doesNotContain("remembered")
        .endsWith("Go on.\n\nThe request was:\n\n" + request.text());
  }

  @Test
  void theFollowUpOfALostTurnRepeatsItsRequestWithItsAttachments() {
    Blob payload =
        new Blobs(new DirectoryStore(directory.resolve("blobs")))
            .put(SESSION, "{}".getBytes(UTF_8), "application/json");
    Prompt request = Prompt.of("repeat the prompt").withAttachments(List.of(payload));
    Prompt followUp = Json.with(Prompt.of("Go on."), "cause", Cause.LOST);
    for (Prompt earlier : List.of(Prompt.of("an earlier request"), request, followUp)) {
      worker.history.add(
          new TurnSummary(earlier, "shell", TurnStatus.LOST, "", List.of(), 5, List.of()));
    }
    open(SHELL);
    order(new Order.Run(followUp));

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text())
        .startsWith("Go on.\n\nThe request was:\n\nrepeat the prompt\n\nAttached files:\n- ");
  }

  @Test
  void aFollowUpNamesItsRequestsFileAndAnAgentWithNoProcessGetsTheJsonItself() {
    Blob payload =
        new Blobs(new DirectoryStore(directory.resolve("blobs")))
            .put(SESSION, "{\"ticket\":7}".getBytes(UTF_8), "application/json")
            .named("payload.json");
    Prompt request = Prompt.of("fix").withAttachments(List.of(payload));
    worker.history.add(
        new TurnSummary(request, "shell", TurnStatus.FAILED, "", List.of(), 5, List.of()));
    open(SHELL);
    order(new Order.Run(Json.with(Prompt.of("repeat the prompt"), "cause", Cause.CHECK)));

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text())
        .startsWith("repeat the prompt\n\nAttached files:\n- ")
        .endsWith("/payload.json\n\npayload.json holds:\n\n{\"ticket\":7}");
  }

  @Test
  void aSecretAnswerReachesTheAgentAndIsKeptOutOfTheLogAlsoOnAnotherWorker() {
    InteractionResolved secret = secretAnswer(TestWorker.KEYS);
    answerWith(secret);
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text())
        .isEqualTo("ALLOW by ann: [redacted]");
    run("echo correct horse >file");
    CheckpointSaved saved = worker.awaitEvent(CheckpointSaved.class, 2);
    worker.close();
    worker = new TestWorker(directory, "w2");

    nextEpoch();
    order(
        new Order.Open(
            SHELL,
            null,
            0,
            saved.id(),
            List.of(),
            List.of(),
            null,
            List.of(),
            List.of(secret),
            null));
    run("cat file");
    assertThat(worker.awaitEvent(Output.class, 1).lines()).containsExactly("[redacted]");
  }

  @Test
  void aSecretAnswerUnderAnotherKeysetIsADenialThatSaysWhy() {
    answerWith(secretAnswer(Keyring.NONE.withNewKey()));
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text()).isEqualTo("DENY by ann");
    assertThat(worker.awaitEvent(Notice.class, 1).text()).contains("DROVER_KEYSET");
  }

  private static InteractionResolved secretAnswer(Keyring keys) {
    InteractionResolved plain =
        new InteractionResolved(
            "i1", Decision.ALLOW, null, Map.of("q", List.of("correct horse")), null, "ann");
    return SecretAnswers.encrypt(plain, Set.of("q"), SESSION, keys);
  }

  private void answerWith(InteractionResolved answer) {
    List<InteractionRequested.Question> password =
        List.of(new InteractionRequested.Question("q", "Password", List.of(), false).secret(true));
    worker.scripts.put(
        "ask", agent -> agent.emit(InteractionRequested.questions("i1", null, password)));
    open(SHELL);
    run("ask");
    worker.awaitEvent(InteractionRequested.class, 1);
    order(new Order.Resolve(answer));
  }

  private String printed() {
    return worker.events().stream()
        .map(event -> event.data() instanceof Output output ? output.text() : "")
        .collect(Collectors.joining());
  }

  private long startHanging() {
    open(SHELL);
    run(HANG);
    worker.awaitEvent(Output.class, 1);
    return worker.awaitEvent(AgentStarted.class, 1).pid();
  }

  private void awaitGone() {
    await().atMost(Duration.ofSeconds(30)).until(() -> worker.sessions.report().isEmpty());
  }

  private List<String> types() {
    return worker.events().stream().map(Event::type).toList();
  }

  private void nextEpoch() {
    epoch++;
    lastOrder = 0;
  }

  private void open(Settings settings) {
    order(new Order.Open(settings, null, 0, null, List.of()));
  }

  private PromptId run(String text) {
    Prompt prompt = Prompt.of(text);
    order(new Order.Run(prompt));
    return prompt.id();
  }

  private void order(Order.Task task) {
    send(++lastOrder, task);
  }

  private void send(int number, Order.Task task) {
    route(new InboxMessage.TakeOrder(new Order(number, task), 0));
  }

  private void route(InboxMessage.Body body) {
    worker.sessions.route(new InboxMessage(InboxMessage.FORMAT, 1, SESSION, epoch, body));
  }
}
