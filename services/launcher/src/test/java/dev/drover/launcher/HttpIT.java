package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.Received;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.json.Json;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.openapi.contract.OpenAPIContract;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** REST and server-sent events, against one {@code serve}. */
class HttpIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure(
                """
        agents:
          missing: {protocol: lines, command: [no-such-program]}
          nap: {protocol: oneshot, command: [sh, -c, 'read s; sleep $s; echo slept $s']}
        limits: {queuedPrompts: 3}
        """);
    server = machine.serve();
  }

  @Test
  void onlyTheProbesAreOpen() {
    Function<String, HttpRequest.Builder> bare =
        path -> HttpRequest.newBuilder(server.url.resolve(path));
    assertThat(server.send(bare.apply("/healthz").build()).status()).isEqualTo(200);
    assertThat(server.send(bare.apply("/readyz").build()).status()).isEqualTo(200);
    for (String path :
        List.of(
            "/v1/sessions",
            "/v1/sessions/s_1/events",
            "/v1/agents",
            "/v1/blobs/b",
            "/v1/info",
            "/openapi.json")) {
      assertThat(server.send(bare.apply(path).build()).problem()).isEqualTo("401 unauthorized");
      assertThat(
              server
                  .send(bare.apply(path).header("Authorization", "Bearer wrong").build())
                  .status())
          .isEqualTo(401);
    }
  }

  @Test
  void theContractIsValidOpenApi() {
    Vertx vertx = Vertx.vertx();
    try {
      // The validator refuses media types that it has no parser for.
      String file =
          server
              .get("/openapi.json")
              .json()
              .toString()
              .replaceAll(
                  "application/(problem\\+json|jsonl)|text/(csv|event-stream|markdown)",
                  "text/plain");
      assertThat(OpenAPIContract.from(vertx, new JsonObject(file)).await().operations())
          .isNotEmpty();
    } finally {
      vertx.close().await();
    }
  }

  @Test
  void aTurnAsksIsAnsweredOnceAndEnds() {
    Server.Reply created =
        server.post("/v1/sessions", "{'agent':'demo','prompt':'hello','labels':{'team':'a b'}}");
    Watched session = server.watch(new SessionId(created.text("id")));
    assertThat(created.status()).isEqualTo(201);
    assertThat(created.headers().firstValue("Location")).contains(session.path(""));

    String answer = session.path("/interactions/" + session.first(InteractionRequested.class).id());
    assertThat(server.get(session.path("")).text("state")).isEqualTo("waiting");
    assertThat(
            server
                .get("/v1/sessions?state=waiting&agent=demo&label=team%3Da+b&q=hell")
                .json()
                .findValuesAsText("title"))
        .contains("hello");
    assertThat(server.post(answer, "{'option':'maybe'}").problem())
        .isEqualTo("400 invalid_request");
    assertThat(server.post(answer, "{'decision':'allow'}").status()).isEqualTo(202);
    assertThat(server.post(answer, "{'decision':'deny'}").problem())
        .isEqualTo("409 interaction_closed");
    assertThat(session.first(TurnCompleted.class).text()).startsWith("Done");

    assertThat(server.get(session.path("/events?deltas=false")).json().findValuesAsText("type"))
        .contains("message.completed")
        .doesNotContain("message.delta");
    assertThat(server.get(session.path("/events?tail=1")).json().findValuesAsText("type"))
        .containsExactly("turn.completed");
    assertThat(server.post(session.path("/stop"), "").status()).isEqualTo(202);
    assertThat(server.post(session.path("/prompts"), "{'text':'more'}").problem())
        .isEqualTo("409 session_stopped");
  }

  @Test
  void aRequestSentTwiceHappensOnceAndPromptsRunInOrder() {
    String[] key = {"Idempotency-Key", "k"};
    Server.Reply created = server.post("/v1/sessions", "{'agent':'nap','prompt':'0.5'}", key);
    Watched session = server.watch(new SessionId(created.text("id")));
    List<JsonNode> receipts =
        IntStream.range(0, 4)
            .parallel()
            .mapToObj(
                i ->
                    server
                        .post(session.path("/prompts"), "{'text':'0.2'}", "Idempotency-Key", "p")
                        .json())
            .toList();
    session.turn("0");

    assertThat(Set.copyOf(receipts)).hasSize(1);
    assertThat(session.all(TurnCompleted.class))
        .extracting(TurnCompleted::text)
        .containsExactly("slept 0.5\n", "slept 0.2\n", "slept 0\n");
    assertThat(server.post("/v1/sessions", "{'prompt':'0.5', 'agent':'nap'}", key).json())
        .isEqualTo(created.json());
    assertThat(server.post("/v1/sessions", "{'agent':'echo'}", key).problem())
        .isEqualTo("422 key_reused");
  }

  @Test
  void anInterruptEndsItsOwnTurnAndNeverTheNext() {
    Watched session = server.start("nap");
    PromptId early = session.prompt("600");
    server.post(session.path("/interrupt"), "");
    assertThat(session.endOf(early).status()).isEqualTo(TurnStatus.INTERRUPTED);

    for (int round = 0; round < 10; round++) {
      PromptId racing = session.prompt("0.0" + round);
      PromptId next = session.prompt("0.05");
      server.client.interrupt(session.id, racing);
      server.client.interrupt(session.id, early);
      assertThat(session.endOf(next).status()).isEqualTo(TurnStatus.SUCCEEDED);
    }
    assertThat(session.all(TurnCompleted.class)).hasSize(21);
  }

  @Test
  void aFullQueueRefusesAtOnceAndAStopCompletesEveryPrompt() {
    Watched session = server.start(NewSession.of("nap").withPrompt("600"));
    session.first(AgentStarted.class);
    IntStream.range(0, 3).forEach(i -> session.prompt("600"));
    Server.Reply refused = server.post(session.path("/prompts"), "{'text':'1'}");

    assertThat(refused.problem()).isEqualTo("429 queue_full");
    assertThat(refused.text("detail")).contains("limits.queuedPrompts");
    session.stop();
    assertThat(session.all(TurnCompleted.class))
        .hasSize(4)
        .extracting(TurnCompleted::status)
        .containsOnly(TurnStatus.INTERRUPTED);
  }

  @Test
  void anEventStreamGoesOnFromItsLastIdAndEndsWithTheSession() {
    Watched session = server.start(NewSession.of("echo").withPrompt("one"));
    session.awaitPrinted("one");
    long cursor = session.view().lastSeq();
    Stream<String> lines =
        server.stream(session.path("/events?after=0"), String.valueOf(cursor)).body();
    session.prompt("two");
    session.stop();

    assertThat(
            lines
                .filter(line -> line.startsWith("data: "))
                .map(line -> Json.parseObject(line.substring(6).getBytes(UTF_8)))
                .toList())
        .isEqualTo(
            session.events().stream()
                .filter(event -> event.seq() > cursor)
                .map(Received::json)
                .toList());
    assertThat(
            server.stream(session.path("/events"), String.valueOf(session.view().lastSeq()))
                .statusCode())
        .isEqualTo(204);
    assertThat(server.get(session.path("/events?after=999999")).problem())
        .isEqualTo("400 cursor_ahead");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'agent':'demo',                     | 400 invalid_request     | line 1, column
      ['demo']                             | 400 invalid_request     | must be an object
      {}                                   | 400 invalid_request     | 'agent' is required
      {'agent':'demo','promt':'x'}         | 400 invalid_request     | the nearest is 'prompt'
      {'agent':'demo','labels':[]}         | 400 invalid_request     | 'labels' must be an object
      {'agent':'deno'}                     | 400 unknown_agent       | Did you mean 'demo'?
      {'agent':'missing'}                  | 409 agent_not_ready     | 'no-such-program' is not on the service's PATH
      {'agent':'nap','approvals':'deny'}   | 400 unsupported_feature | cannot be enforced
      """)
  void badInputIsRefusedWithItsCause(String body, String problem, String cause) {
    Server.Reply reply = server.post("/v1/sessions", body);
    assertThat(reply.problem()).isEqualTo(problem);
    assertThat(reply.text("detail")).contains(cause);
  }

  @Test
  void whatIsTooLargeOrNotThereIsNamed() {
    for (int bytes : List.of((1 << 20) + 1, 7 << 20)) {
      assertThat(
              server
                  .post("/v1/sessions", "{'agent':'echo','prompt':'" + "x".repeat(bytes) + "'}")
                  .problem())
          .isEqualTo("413 too_large");
    }
    assertThat(server.post("/v1/sessions", "{'a':" + "[".repeat(300)).text("detail"))
        .contains("200 levels");
    assertThat(server.get("/v1/sessions/s_nothing").problem()).isEqualTo("404 session_not_found");
    assertThat(server.get("/v1/blobs/..%2Ftoken").problem()).isEqualTo("404 blob_not_found");
    assertThat(server.get("/v2").problem()).isEqualTo("404 not_found");
  }

  @Test
  void discoverySaysWhichAgentsAreInstalledWhere() {
    assertThat(server.get("/v1/workers").json().at("/workers/0/agents").toString())
        .contains("nap")
        .doesNotContain("missing");
    assertThat(server.get("/v1/agents").json().findValuesAsText("id"))
        .containsSubsequence("demo", "echo", "missing", "nap");
    assertThat(server.client.agents())
        .filteredOn(agent -> agent.id().equals("missing"))
        .singleElement()
        .satisfies(agent -> assertThat(agent.reason()).contains("worker local", "no-such-program"));
  }
}
