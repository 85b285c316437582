package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.DroverClient;
import dev.drover.client.Received;
import dev.drover.launcher.rig.Endpoint;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.TaskView;
import dev.drover.model.api.UsageReport;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import dev.drover.model.usage.Totals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tasks, what they cost, and finding them again. */
class TasksIT {
  /** Fixes the files at its second turn, and answers with its payload from the third on. */
  private static final String STUDENT =
      """
      payload=$(grep -o '.drover-attachments/.*/payload.json' | tail -1)
      echo turn >>turns
      case $(($(wc -l <turns))) in
        1) echo 'All done.' ;;
        2) touch fixed; echo 'Done now.' ;;
        *) echo "Here it is: $(cat "$payload")" ;;
      esac
      """;

  private static final String CHECK = "echo testing $(wc -l <turns); test -f fixed";

  @AutoClose private static Machine machine;
  private static Server server;
  private static DroverClient client;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .install("student", STUDENT)
            .configure(
                Mock.configuration(
"""
shell: {protocol: oneshot, command: [sh], capabilities: [script]}
parrot: {protocol: oneshot, command: [cat], capabilities: [repeat]}
spender: {protocol: oneshot, command: [cat], settings: {jsonl: [{take: {inputTokens: in, costUsd: cost}}]}}
student: {protocol: oneshot, command: [student]}
absent: {protocol: oneshot, command: [no-such-program], capabilities: [repeat, nothing]}""",
                    "gateway: {heartbeat: 500ms}"));
    server = machine.serve();
    client = server.client;
  }

  private static Server.Reply task(String fields) {
    return server.post("/v1/tasks", "{'wait':true," + fields + "}");
  }

  @Test
  void thePromptIsThePayloadsPromptElseItsTextElseItsJson() {
    assertThat(
            Stream.of("{'prompt':'p','text':'t'}", "{'text':'t'}", "{'n':[1]}", "'plain'")
                .map(payload -> task("'capability':'repeat','payload':" + payload).text("output")))
        .containsExactly("p", "t", "{\"n\":[1]}", "plain");
  }

  @Test
  void aRepeatIsTheSameTaskAndWhatCannotRunIsRefused() {
    Function<String, Server.Reply> keyed =
        rest -> server.post("/v1/tasks", "{'agent':'parrot'," + rest + "}", "Idempotency-Key", "k");
    assertThat(keyed.apply("'payload':'a'").text("id"))
        .isEqualTo(keyed.apply("'payload':'a','wait':true").text("id"));
    assertThat(keyed.apply("'payload':'b'").problem()).isEqualTo("422 key_reused");
    assertThat(task("'capability':'fly','payload':1").problem())
        .isEqualTo("400 unknown_capability");
    assertThat(task("'capability':'nothing','payload':1").problem())
        .isEqualTo("409 agent_not_ready");
    assertThat(task("'capability':'repeat','payload':1,'approvals':'deny'").problem())
        .isEqualTo("400 unsupported_feature");
    assertThat(task("'agent':'echo','payload':1").problem()).isEqualTo("400 unsupported_feature");
    assertThat(task("'agent':'parrot'").text("detail")).contains("'payload' is required");
    assertThat(task("'agent':'parrot','payload':1,'timeout':5").text("detail"))
        .contains("a positive duration with a unit");
    assertThat(server.get("/v1/tasks/" + server.start("parrot").id).problem())
        .isEqualTo("404 task_not_found");
  }

  @Test
  void nobodyWatchesSoAnApprovalIsDenied() {
    Server.Reply done = task("'capability':'rehearsal','payload':'RUN: touch x'");
    assertThat(List.of(done.text("approvals"), done.text("output")))
        .containsExactly("deny", "denied\n");
    assertThat(done.json().has("diff")).isFalse();
    assertThat(List.of(done.text("status"), done.text("denied"), done.text("attempts")))
        .containsExactly("succeeded", "1", "1");
  }

  @Test
  void aDeniedTaskCanFailAndItsForkGoesOnAndAsks() {
    Server.Reply done = task("'agent':'mock','payload':'RUN: touch x','failOnDenied':true");
    assertThat(done.json().at("/error/code").asText()).isEqualTo("denied");
    Program shown = machine.drover("task", done.text("id"));
    assertThat(shown.exitCode()).isEqualTo(1);
    assertThat(shown.err())
        .contains("1 of its requests was denied", "drover fork " + done.text("id"));

    Watched fork = server.watch(client.fork(new SessionId(done.text("id")), NewFork.at(null)).id());

    assertThat(fork.turn("RECALL").text()).contains("RUN: touch x");
    fork.prompt("RUN: touch x");
    assertThat(fork.until(view -> view.state() == SessionState.WAITING).approvals())
        .isEqualTo("ask");
    fork.stop();
  }

  @Test
  void aTaskPassesItsCheckThenItsSchemaAndTellsOfThatOnce(@TempDir Path files) throws IOException {
    Path schema = Machine.write(files.resolve("schema.json"), "{\"required\": [\"ticket\"]}");
    Path payload =
        Machine.write(files.resolve("payload.json"), "{\"prompt\": \"fix\", \"ticket\": 7}");
    try (Endpoint endpoint = new Endpoint()) {
      client.webhooks().save(NewWebhook.of("ci", endpoint.url()));

      Program run =
          machine.drover(
              "dispatch",
              "--agent=student",
              "--scratch",
              "--verify=" + CHECK,
              "--schema=" + schema,
              "--payload=" + payload);

      assertThat(run.succeeds()).isEqualTo("{\"ticket\":7}\n");
      assertThat(run.err()).contains("The check passed.", "It took 3 attempts.");
      SessionId id = new SessionId(run.err().replaceFirst("(?s).*?Task (\\S+) .*", "$1"));
      Endpoint.Message message = endpoint.await(1, id).get(0);
      assertThat(
              Stream.of("/type", "/data/attempts", "/data/check/status", "/data/result/ticket")
                  .map(message::text))
          .containsExactly("turn.completed", "3", "passed", "7");
      assertThat(client.webhooks().deliveries("ci", null, 100))
          .filteredOn(each -> each.session().equals(id))
          .hasSize(1);
      assertThat(new String(client.download(client.tasks().get(id).diff()), UTF_8))
          .contains("fixed")
          .doesNotContain("payload");
      assertThat(server.text(server.request("/metrics")).body())
          .containsPattern("drover_checks_total\\{agent=\"student\",status=\"failed\"} [1-9]")
          .contains("drover_check_duration_seconds_count");
    } finally {
      client.webhooks().remove("ci");
    }
  }

  @Test
  void aRepeatWithAPayloadIsTheSameTask() {
    Function<Integer, Server.Reply> keyed =
        n ->
            server.post(
                "/v1/tasks",
                "{'agent':'parrot','wait':true,'attachPayload':true,'payload':{'prompt':'p','n':"
                    + n
                    + "}}",
                "Idempotency-Key",
                "payload");

    assertThat(keyed.apply(1).text("output"))
        .contains("/payload.json")
        .isEqualTo(keyed.apply(1).text("output"));
    assertThat(keyed.apply(2).problem()).isEqualTo("422 key_reused");
  }

  @Test
  void mcpTakesACheckAndASchemaAndShowsHowTheyWent() {
    JsonNode task =
        server
            .tool(
                "dispatch_task",
                "{'agent':'student','prompt':'fix','verify':{'command':'"
                    + CHECK
                    + "','attempts':1},'outputSchema':{'type':'object'}}")
            .path("structuredContent");

    assertThat(
            Stream.of("/error/code", "/check/output", "/attempts", "/denied")
                .map(field -> task.at(field).asText()))
        .containsExactly("check_failed", "testing 1\n", "1", "0");
  }

  @Test
  void theCommandLineFollowsEachAttemptAndExitsByTheLast() {
    Program run = machine.drover("run", "student", "--scratch", "--verify=" + CHECK, "fix");
    assertThat(run.succeeds()).isEqualTo("All done.\nDone now.\n");
    assertThat(run.err())
        .containsSubsequence(
            "attempt 1 of 3", "testing 1", "✗", "attempt 2 of 3", "testing 2", "✓");
    Watched session =
        server.watch(new SessionId(run.err().replaceFirst("(?s).*drover attach (\\S+).*", "$1")));
    String id = session.id.value();

    machine.drover("set", id, "--verify=echo never; false", "--attempts=2").succeeds();
    assertThat(machine.drover("status", id).succeeds()).contains("echo never; false (attempts: 2)");
    session.prompt("again");
    Program waited = machine.drover("wait", id);
    assertThat(waited.exitCode()).isEqualTo(1);
    assertThat(waited.err()).contains("never");
    assertThat(
            machine
                .drover("turns", id)
                .succeeds()
                .lines()
                .skip(1)
                .map(row -> row.replaceFirst(".*(check \\w+)  .*", "$1")))
        .containsExactly("check failed", "check passed", "check failed", "check failed");

    machine.drover("set", id, "--no-verify").succeeds();
    assertThat(session.view().options().verify()).isNull();
    session.stop();
  }

  @Test
  void flagsWithNoCommandChangeTheProjectsCheck() {
    machine.drover("projects", "create", "graded", "--verify=" + CHECK).succeeds();

    Program once =
        machine.drover(
            "dispatch", "--agent=student", "--scratch", "--project=graded", "--attempts=1", "fix");

    assertThat(once.exitCode()).isEqualTo(1);
    assertThat(once.err()).contains("testing 1").doesNotContain("testing 2");
  }

  @Test
  void aTaskThatIsCancelledWhileParkedSaysSo() {
    Watched task =
        server.watch(
            client
                .tasks()
                .dispatch(
                    NewTask.forAgent("mock", "RUN: ls")
                        .withSession(session -> session.withApprovals("ask")))
                .id());
    task.asked();
    task.park();
    client.tasks().cancel(task.id);
    assertThat(client.tasks().await(task.id).error().code()).isEqualTo("cancelled");
  }

  @Test
  void anExportPutsAQueuedPromptBeforeItsOwnAnswer() {
    Watched session = server.start("parrot");
    client.park(session.id, null);
    session.prompt("first");
    PromptId second = session.prompt("second");
    client.resume(session.id, null);
    session.endOf(second);
    assertThat(new String(client.export(session.id, "markdown"), UTF_8))
        .containsSubsequence("> first", "```\nfirst", "> second", "```\nsecond");
  }

  @Test
  void aFailureHasItsExitCodeTheEndOfStderrAndItsChanges() {
    TaskView task =
        client
            .tasks()
            .await(
                client
                    .tasks()
                    .dispatch(
                        NewTask.forCapability("script", "echo made >file; seq 5000 >&2; exit 3"))
                    .id());
    assertThat(List.of(task.status(), task.exitCode())).isEqualTo(List.of("failed", 3));
    assertThat(task.stderr()).endsWith("4999\n5000\n").hasSize(4000);
    assertThat(new String(client.download(task.diff()), UTF_8)).endsWith("+made\n");
    assertThat(machine.drover("task", task.id().value()).exitCode()).isEqualTo(1);
  }

  @Test
  void aTimeoutAndACancelEndTheWholeTreeAndAWaitOutlastsAnIdleConnection() {
    String script = "setsid sleep 600 & echo $!; wait";
    Server.Reply late = task("'agent':'shell','timeout':'3s','payload':'" + script + "'");
    assertThat(late.text("status")).isEqualTo("timed_out");
    assertThat(Program.isRunning(Long.parseLong(late.text("output").strip()))).isFalse();

    Watched running =
        server.watch(
            new SessionId(
                machine
                    .drover("dispatch", "--detach", "--scratch", "--capability=script", script)
                    .succeeds()
                    .strip()));
    running.awaitPrinted("\n");
    assertThat(server.post(running.path("/prompts"), "{'text':'more'}").problem())
        .isEqualTo("409 conflict");
    assertThat(server.get("/v1/tasks/" + running.id + "?wait=100ms").text("status"))
        .isEqualTo("running");
    machine.drover("task", "--cancel", running.id.value()).succeeds();
    assertThat(client.tasks().get(running.id).error().code()).isEqualTo("cancelled");
    assertThat(Program.isRunning(Long.parseLong(running.printed().strip()))).isFalse();
  }

  @Test
  void usageIsPricedByTheTableAndWhatHasNoPriceIsNotFree() {
    for (String who :
        List.of("'agent':'mock'", "'agent':'mock','model':'homemade'", "'agent':'parrot'")) {
      task(who + ",'payload':'hi','labels':{'run':'priced'}");
    }
    UsageReport report =
        Json.convert(
            server.get("/v1/usage?label=run=priced&groupBy=agent,model&groupBy=label:run").json(),
            UsageReport.class);
    assertThat(report.total()).isEqualTo(new Totals(3, 200, 0, 0, 20, 0.0002, 2, 110));
    assertThat(report.groups())
        .map(group -> group.key().values() + " " + group.totals().costUsd())
        .containsExactly(
            "[mock, mock-small, priced] 2.0E-4",
            "[mock, homemade, priced] null",
            "[parrot, priced] null");
    assertThat(machine.drover("usage", "--label=run=priced", "--by=user,day,project").succeeds())
        .containsPattern("admin +\\d{4}-\\d\\d-\\d\\d +- ")
        .containsPattern("total +3 +200 +0 +20 +\\$0.0002 +2 turn");
    assertThat(
            server
                .get("/v1/usage?label=run=priced&to=2020-01-01")
                .json()
                .at("/total/turns")
                .asInt())
        .isZero();
    assertThat(server.get("/v1/usage?from=%2B10000-01-01").problem())
        .isEqualTo("400 invalid_request");
    assertThat(server.get("/v1/usage?groupBy=colour").problem()).isEqualTo("400 invalid_request");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'tokens':500}|of its budget of 500",
        "{'costUsd':0.001}|of its budget of $0.001",
        "{'time':'2s'}|of its budget of 2s"
      })
  void aBudgetInterruptsTheTurnSaysWhyAndCanBeRaised(String budget, String reason) {
    Watched session =
        server.watch(
            new SessionId(
                server
                    .post(
                        "/v1/sessions",
                        "{'agent':'mock','model':'mock-large','prompt':'SPEND','budget':"
                            + budget
                            + "}")
                    .text("id")));
    PromptId queued = session.prompt("next");
    assertThat(session.endOf(queued).error().code()).isEqualTo("budget_exceeded");
    assertThat(session.all(TurnCompleted.class))
        .hasSize(2)
        .allMatch(
            end ->
                end.status() == TurnStatus.INTERRUPTED && end.error().message().contains(reason));
    assertThat(server.post(session.path("/prompts"), "{'text':'more'}").problem())
        .isEqualTo("409 budget_exceeded");
    client.update(session.id, SessionChange.NONE.withBudget(Budget.NONE));
    assertThat(session.turn("more").status()).isEqualTo(TurnStatus.SUCCEEDED);
  }

  @Test
  void anAgentsImpossibleUsageIsBoundedAndAnnounced() {
    Watched session =
        server.watch(
            new SessionId(
                server
                    .post("/v1/sessions", "{'agent':'spender','labels':{'run':'absurd'}}")
                    .text("id")));
    session.turn("{\"in\":100,\"cost\":1}");
    session.turn("{\"in\":-40,\"cost\":1e999}");

    assertThat(session.all(Notice.class)).singleElement().asString().contains("cannot be true");
    JsonNode total = server.get("/v1/usage?label=run=absurd").json().path("total");
    assertThat(total.path("inputTokens").asLong()).isEqualTo(100);
    assertThat(total.path("costUsd").doubleValue()).isEqualTo(100_001);
  }

  @Test
  void aValueBeyondItsLimitIsRefusedByName() {
    String session = server.start("mock").path("");
    assertThat(
            server
                .post(
                    "/v1/sessions",
                    "{'agent':'mock','workspace':{'kind':'directory','path':'/a\\ud83d'}}")
                .text("detail"))
        .contains("full path");
    assertThat(
            Stream.of(
                server.post("/v1/sessions", "{'agent':'mock','approvalTimeout':'9999999d'}"),
                server.patch(session, "{'approvalTimeout':'9999999d'}"),
                server.patch(session, "{'budget':{'tokens':1.5}}"),
                task("'agent':'parrot','payload':1,'timeout':'9999999d'"),
                task("'agent':'parrot','payload':1,'budget':{'costUsd':1e999}")))
        .allMatch(reply -> reply.problem().equals("400 invalid_request"))
        .map(reply -> reply.text("detail").replaceAll(".*?('\\S+').* (\\w+)\\.", "$1 $2"))
        .containsExactly(
            "'approvalTimeout' 36500d",
            "'approvalTimeout' 36500d",
            "'budget.tokens' 9007199254740991",
            "'timeout' 36500d",
            "'budget.costUsd' 9007199254740991");
    assertThat(
            server
                .tool("dispatch_task", "{'agent':'parrot','prompt':'p','timeout':'9999999d'}")
                .toString())
        .contains("'timeout' must be at most 36500d");
  }

  @Test
  void aBudgetThatCannotBeEnforcedIsRefused() {
    assertThat(
            Stream.of(
                    "'shell','budget':{'tokens':1}",
                    "'mock','budget':{'costUsd':1}",
                    "'mock','model':'homemade','budget':{'costUsd':1}",
                    "'echo','budget':{'time':'1s'}")
                .map(rest -> server.post("/v1/sessions", "{'agent':" + rest + "}").problem()))
        .containsOnly("400 unsupported_feature");
    assertThat(server.post("/v1/sessions", "{'agent':'mock','budget':{'tokens':0}}").text("detail"))
        .contains("above zero");
  }

  @Test
  void aSearchFindsWordsOfAnyTranscriptAndTakesNoneForAnOperator() {
    Watched session = server.start("shell");
    session.turn("true");
    session.turn("printf '\\033[31mPéli%s brown\\n' cans");
    Function<String, List<String>> found =
        q ->
            client.search(List.of(Map.entry("q", q))).hits().stream()
                .map(hit -> hit.session() + " " + hit.snippet())
                .toList();
    assertThat(
            Stream.of("pelicans", "brown PELI*  pelicans", "\"pelicans brown\"", "(pelicans\"")
                .map(found))
        .containsOnly(List.of(session.id + " Pélicans brown"));
    assertThat(
            Stream.of("\"brown pelicans\"", "pelicans OR heron", "text:pelicans", "pelican")
                .map(found))
        .containsOnly(List.of());
    assertThat(server.get("/v1/sessions?q=pelicans").json().at("/sessions/0/id").asText())
        .isEqualTo(session.id.value());
    assertThat(server.get("/v1/search?q=*").problem()).isEqualTo("400 invalid_request");
    assertThat(machine.drover("search", "pelicans brown", "--agent=shell").succeeds())
        .contains(session.id.value());
    client.delete(session.id);
    assertThat(found.apply("pelicans")).isEmpty();
  }

  @Test
  void anExportHasTheWholeOfEveryEvent() {
    Watched session = server.start("parrot");
    String large = "long " + "x".repeat(1_000_000) + " end";
    session.turn(large);
    session.turn("**hello**");
    List<JsonNode> lines =
        new String(client.export(session.id, "jsonl"), UTF_8)
            .lines()
            .<JsonNode>map(line -> Json.parseObject(line.getBytes(UTF_8)))
            .toList();
    assertThat(lines)
        .map(line -> line.path("seq").asLong())
        .isEqualTo(session.events().stream().map(Received::seq).toList());
    assertThat(lines.get(1).at("/data/text").asText()).isEqualTo(large);
    assertThat(machine.drover("export", session.id.value()).succeeds())
        .contains("> " + large)
        .endsWith("## admin\n\n> **hello**\n\n## parrot\n\n```\n**hello**\n```\n\n");
  }
}
