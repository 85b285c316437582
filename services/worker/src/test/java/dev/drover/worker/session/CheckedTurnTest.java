package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Assignment;
import dev.drover.model.event.Check;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.log.TurnSummary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A turn's check and its schema, with real processes and real git. */
@Timeout(60)
class CheckedTurnTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final Settings SHELL = Settings.of("shell", true);
  private static final String HANG = "setsid sleep 600 & echo $! >../pid; echo hanging; wait";
  private static final String COMMIT = "git -c user.name=T -c user.email=t@example.com commit -q";

  @TempDir Path directory;
  @AutoClose private TestWorker worker;
  private int epoch = 1;
  private int lastOrder;
  private int ends;

  @BeforeEach
  void startWorker() {
    worker = new TestWorker(directory, "w1");
  }

  @Test
  void theCheckFollowsTheCheckpointAndItsFailureContinuesUntilTheLastAttempt() {
    open(SHELL);
    Verify verify =
        new Verify(
            "cat answer; echo $KEY $LLM_API_KEY >&2; cat; grep -q 42 answer || exit 3",
            2,
            null,
            List.of());

    TurnCompleted first = turn("echo 41 >answer", verify, 1);
    assertThat(worker.events())
        .extracting(Event::type)
        .containsSubsequence("checkpoint.saved", "check.started", "check.output", "turn.completed");
    assertThat(first.check()).isEqualTo(Check.exited(3, "41\n[redacted]\n"));
    assertThat(printed()).isEqualTo(first.check().output());
    assertThat(first.error()).isEqualTo(new Failure("check_failed", "The check exited with 3."));
    assertThat(first.continuesAfterCheck()).isTrue();

    assertThat(turn("true", verify, 2))
        .extracting(TurnCompleted::status, TurnCompleted::continues)
        .containsExactly(TurnStatus.FAILED, false);
    assertThat(worker.awaitEvent(CheckStarted.class, 2))
        .isEqualTo(new CheckStarted(verify.command(), 2, 2));
    assertThat(turn("echo 42 >answer", verify, 1).check().passed()).isTrue();
    assertThat(turn("false", verify, 1).check()).as("after an agent that has failed").isNull();
  }

  @Test
  void aPromptThatHasSteeredTheTurnEndsWithItsVerdict() {
    open(SHELL);
    PromptId turn =
        run("echo waiting; until [ -e ../go ]; do sleep 0.02; done", Verify.of("false"), 1);
    worker.awaitEvent(Output.class, 1);
    order(new Order.Steer(turn, Prompt.of("Hurry.")));
    letGo();

    assertThat(worker.awaitEvent(TurnCompleted.class, 1))
        .extracting(end -> end.error().code(), TurnCompleted::continues)
        .containsExactly("check_failed", false);
    assertThat(worker.awaitEvent(TurnCompleted.class, 2).continues()).isTrue();
  }

  @Test
  void aFloodKeepsItsBeginningAndItsEnd() {
    open(SHELL);
    Check check =
        turn("true", Verify.of("echo first; yes \"é$KEY\" | head -n 500000; echo last; false"), 1)
            .check();

    assertThat(check.output()).hasSize(Check.OUTPUT_CHARS).endsWith("é[redacted]\nlast\n");
    assertThat(printed())
        .startsWith("first\n")
        .contains("characters are left out]")
        .endsWith("last\n")
        .doesNotContain("\uFFFD", "sk-")
        .hasSizeLessThan(1_300_000);
  }

  @Test
  void aTimeoutEndsEveryProcessOfTheCheck() {
    open(SHELL);
    TurnCompleted end = turn("true", new Verify(HANG, null, Duration.ofSeconds(1), List.of()), 1);

    assertThat(end.check())
        .isEqualTo(Check.failed("The check ran past its timeout of 1s.", "hanging\n"));
    assertThat(end.continues()).isTrue();
    assertHasEnded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"interrupt", "deadline", "stop"})
  void theCheckIsEndedWithNoVerdictBy(String cause) {
    open(SHELL);
    PromptId turn = run("true", Verify.of("touch litter; " + HANG), 1);
    worker.awaitEvent(CheckOutput.class, 1);
    order(
        switch (cause) {
          case "interrupt" -> new Order.Interrupt(turn);
          case "deadline" -> new Order.Interrupt(turn, new Failure(Failure.TIMEOUT, "Late."));
          default -> new Order.Stop();
        });

    assertThat(worker.awaitEvent(TurnCompleted.class, 1))
        .extracting(TurnCompleted::status, TurnCompleted::check, TurnCompleted::continues)
        .containsExactly(
            cause.equals("deadline") ? TurnStatus.TIMED_OUT : TurnStatus.INTERRUPTED, null, false);
    assertHasEnded();
    assertThat(work().resolve("litter")).doesNotExist();
  }

  @Test
  void aBudgetOfTokensLetsTheCheckFinish() {
    open(SHELL);
    PromptId turn =
        run("true", Verify.of("echo waiting; until [ -e ../go ]; do sleep 0.02; done"), 1);
    worker.awaitEvent(CheckOutput.class, 1);
    order(new Order.Interrupt(turn, new Failure("budget_exceeded", "Spent.")));
    letGo();

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).check().passed()).isTrue();
  }

  @Test
  void aWorkerThatClosesDuringTheCheckLeavesTheTurnSavedAndPaidForButOpen() {
    Usage usage = new Usage("m", 5, 0, 0, 7, null);
    worker.scripts.put("work", agent -> agent.emit(TurnCompleted.succeeded("").withUsage(usage)));
    open(SHELL);
    run("work", Verify.of(HANG), 1);
    worker.awaitEvent(CheckOutput.class, 1);
    worker.close();

    assertHasEnded();
    assertThat(worker.awaitEvent(UsageUpdated.class, 1).usage()).isEqualTo(usage);
    assertThat(worker.events())
        .extracting(Event::type)
        .containsOnlyOnce("checkpoint.saved")
        .doesNotContain("turn.completed");
    worker = new TestWorker(directory, "w2");
  }

  @Test
  void whatTheCheckAddsIsRemovedUnlessItIsIgnoredOrTheCheckHasChangedMore() {
    open(SHELL);
    turn(
        "mkdir src empty; touch src/a; echo '*.o' >.gitignore",
        Verify.of("mkdir -p out/x; touch out/x/y out/x/y.o src/a.o src/log empty/log"),
        1);

    assertThat(Disk.children(work()))
        .map(path -> path.getFileName().toString())
        .containsExactly(".gitignore", "empty", "src");
    assertThat(Disk.children(work().resolve("src")))
        .map(path -> path.getFileName().toString())
        .containsExactly("a", "a.o");
    assertThat(work().resolve("empty")).isEmptyDirectory();

    turn("true", Verify.of("mv src/a src/b"), 1);
    assertThat(work().resolve("src/b")).exists();
    assertThat(worker.awaitEvent(Notice.class, 1).text())
        .startsWith("The check has written to 'src/a'.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      echo true >tests/t                                              | modified 'tests/t'
      mv tests/t tests/u                                              | added 'tests/u'; deleted 'tests/t'
      chmod +x tests/t                                                | modified 'tests/t'
      mv tests/t same; ln -s ../same tests/t                          | modified 'tests/t'
      mv tests same; ln -s same tests                                 | deleted 'tests/kept.log', 'tests/t'
      echo true >tests/t; COMMIT -am Weaken                           | modified 'tests/t'
      git update-index --assume-unchanged tests/t; echo true >tests/t | modified 'tests/t'
      echo new >>.gitignore; touch tests/new                          | added 'tests/new'
      rm -rf .git; echo x >tests/kept.log                             | modified 'tests/kept.log'
      """)
  void aProtectedPathThatHasChangedFailsTheCheckUnrun(String change, String finding) {
    open(in(Workspace.cloneOf(repository().toString())));
    TurnCompleted end = turn(change.replace("COMMIT", COMMIT), protecting("tests/**"), 1);

    assertThat(end.error().message())
        .isEqualTo("Protected paths have changed, so the check was not run: " + finding + ".");
    assertThat(end.check().changed())
        .isNotEmpty()
        .allSatisfy(path -> assertThat(finding).contains(path));
    assertThat(end.continues()).isTrue();
    assertThat(printed()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Workspace.Kind.class)
  void theStartIsKnownOnAnotherWorkerInAnyWorkspace(Workspace.Kind kind) {
    String path = repository().toString();
    Settings settings =
        in(
            switch (kind) {
              case DIRECTORY -> Workspace.directory(path);
              case WORKTREE -> Workspace.worktree(path);
              case CLONE -> Workspace.cloneOf(path);
              case SCRATCH ->
                  Workspace.SCRATCH.withSetup(
                      "cp -r '%1$s/tests' '%1$s/.gitignore' .".formatted(path));
            });
    Verify verify = new Verify("echo cached >tests/cache", null, null, List.of("tests", "*.spec"));
    open(settings);
    assertThat(turn("touch tests/t tests/run.log src", verify, 1).check())
        .extracting(Check::passed, Check::unmatched)
        .containsExactly(true, List.of("*.spec"));
    assertThat(worker.awaitEvent(Notice.class, 1).text()).contains("'*.spec'", "matches no file");
    assertThat(turn("cp tests/t old; echo true >tests/t", verify, 1).check().changed())
        .containsExactly("tests/t");
    CheckpointSaved saved = worker.awaitEvent(CheckpointSaved.class, 2);
    worker.close();

    worker = new TestWorker(directory, "w2");
    epoch++;
    lastOrder = 0;
    ends = 0;
    order(new Order.Open(settings, null, 0, saved.id(), List.of()));
    assertThat(turn("true", verify, 2).check().changed()).containsExactly("tests/t");
    assertThat(turn("cat old >tests/t", verify, 3).check().passed()).isTrue();
  }

  @Test
  void aDirectoryInsideARepositoryHasThatRepositorysIgnoreRules() {
    open(in(Workspace.directory(repository().resolve("tests").toString())));

    assertThat(turn("touch run.log new", protecting("*"), 1).check().changed())
        .containsExactly("new");
  }

  @Test
  void aCheckThatChangesAProtectedPathDoesNotPass() {
    open(in(Workspace.cloneOf(repository().toString())));
    Check check =
        turn("true", new Verify("echo true >tests/t", null, null, List.of("tests")), 1).check();

    assertThat(check)
        .extracting(Check::passed, Check::exitCode, Check::changed)
        .containsExactly(false, 0, List.of("tests/t"));
  }

  @Test
  void theAgentIsToldTheSchemaAndAMisfitIsRepairedWhileRepairsAreLeft() {
    String schema = "{\"type\":\"object\",\"required\":[\"safe\"]}";
    Deque<String> answers = new ArrayDeque<>(List.of("{}", "Yes.", "{\"safe\":true}"));
    // The schema is the last line of what the agent is sent.
    worker.scripts.put(schema, agent -> agent.emit(TurnCompleted.succeeded(answers.remove())));
    open(
        SHELL.asTask(
            new Assignment(
                null, Duration.ofHours(1), Json.parseObject(schema.getBytes(UTF_8)), false, null)));

    TurnCompleted misfit = turn("Is it safe?", Verify.of("true"), 1);
    assertThat(misfit.error().code()).isEqualTo("invalid_output");
    assertThat(misfit.error().message()).contains("safe");
    assertThat(misfit.check().passed() && misfit.continuesAfterCheck()).isTrue();

    order(Prompt.of("Again."), new Order.Attempt(PromptId.random(), null, 1, false));
    assertThat(worker.awaitEvent(TurnCompleted.class, ++ends))
        .extracting(TurnCompleted::status, TurnCompleted::continues)
        .containsExactly(TurnStatus.FAILED, false);
    assertThat(turn("Again.", null, 1).status()).isEqualTo(TurnStatus.SUCCEEDED);
  }

  @Test
  void anAgentThatTakesOverAtALaterAttemptGetsTheWholeRequest() {
    Prompt request = Prompt.of("x".repeat(5000) + "\nrepeat the prompt");
    worker.history.add(
        new TurnSummary(request, "other", TurnStatus.FAILED, "Done.", List.of(), 1, List.of()));
    open(SHELL);
    order(
        new Order.Run(
            Prompt.of("It did not pass."),
            true,
            0,
            null,
            null,
            new Order.Attempt(request.id(), Verify.of("true"), 2, true)));

    assertThat(worker.awaitEvent(TurnCompleted.class, 1).text())
        .containsSubsequence("Agent other (failed): Done.", "It did not pass.", request.text());
  }

  private Path repository() {
    Path repository = Disk.privateDirectory(directory.resolve("repository"));
    String script =
        "git init -q; mkdir tests; echo false >tests/t; touch tests/kept.log; echo '*.log' >.gitignore; git add -f .; "
            + COMMIT
            + " -m Start";
    try {
      assertThat(
              new ProcessBuilder("sh", "-ec", script)
                  .directory(repository.toFile())
                  .start()
                  .onExit()
                  .join()
                  .exitValue())
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return repository;
  }

  private static Settings in(Workspace workspace) {
    return Records.with(SHELL, "workspace", workspace);
  }

  private static Verify protecting(String glob) {
    return new Verify("echo ran", null, null, List.of(glob));
  }

  private Path work() {
    return directory.resolve("w1/sessions/s_1/work");
  }

  /** Once the orders so far are taken. */
  private void letGo() {
    order(new Order.Confirm());
    worker.awaitEvent(SessionConfirmed.class, 1);
    Disk.writeAtomically(work().resolveSibling("go"), new byte[0], false);
  }

  private void assertHasEnded() {
    String pid = new String(Disk.read(work().resolveSibling("pid")), UTF_8).strip();
    await()
        .until(
            () ->
                ProcessHandle.of(Long.parseLong(pid))
                    .flatMap(process -> process.info().command())
                    .isEmpty());
  }

  private String printed() {
    return worker.events().stream()
        .map(event -> event.data() instanceof CheckOutput output ? output.text() : "")
        .collect(Collectors.joining());
  }

  private void open(Settings settings) {
    order(new Order.Open(settings, null, 0, null, List.of()));
  }

  private TurnCompleted turn(String script, Verify verify, int attempt) {
    run(script, verify, attempt);
    return worker.awaitEvent(TurnCompleted.class, ++ends);
  }

  private PromptId run(String script, Verify verify, int attempt) {
    Prompt prompt = Prompt.of(script);
    order(prompt, new Order.Attempt(prompt.id(), verify, attempt, true));
    return prompt.id();
  }

  private void order(Prompt prompt, Order.Attempt attempt) {
    order(new Order.Run(prompt, false, 0, null, null, attempt));
  }

  private void order(Order.Task task) {
    worker.sessions.route(
        new InboxMessage(
            InboxMessage.FORMAT,
            1,
            SESSION,
            epoch,
            new InboxMessage.TakeOrder(new Order(++lastOrder, task), 0)));
  }

  @Test
  void whatAFormatterHasChangedIsSavedBeforeTheTurnEnds() {
    Settings settings = in(Workspace.cloneOf(repository().toString()));
    open(settings);
    turn("echo raw >work", Verify.of("echo formatted >work"), 1);
    CheckpointSaved afterCheck = worker.awaitEvent(CheckpointSaved.class, 2);
    worker.close();

    worker = new TestWorker(directory, "w2");
    epoch++;
    lastOrder = 0;
    ends = 0;
    order(new Order.Open(settings, null, 0, afterCheck.id(), List.of()));
    assertThat(turn("true", Verify.of("cat work"), 1).check().output()).isEqualTo("formatted\n");
  }
}
