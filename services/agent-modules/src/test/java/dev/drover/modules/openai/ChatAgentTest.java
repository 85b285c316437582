package dev.drover.modules.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.drover.agent.AgentModule;
import dev.drover.conformance.Harness;
import dev.drover.model.PromptId;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.ReasoningCompleted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.modules.Scripts;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a real HTTP server, which answers from a list. */
class ChatAgentTest {
  private static final String KEY = "sk-secret";
  private static final String HELLO =
      """
      : comment\r
      data: {'choices':[{'delta':{'reasoning_content':'Hm'}}]}\r
      \r
      data: {'choices':[{'delta':{'content':'Hé'}}]}

      data:{'choices':[{'delta':{'content':'llo'},'finish_reason':'stop','usage':{'prompt_tokens':12,'cached_tokens':2,'completion_tokens':3}}]}

      data: [DONE]

      """;

  @TempDir Path directory;
  private final Deque<Reply> replies = new ArrayDeque<>();
  private final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private Harness agent;

  private record Reply(int status, String header, String value, String body) {}

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/v1/chat/completions",
        exchange -> {
          requests.add(
              Json.parseObject(exchange.getRequestBody().readAllBytes())
                  .put("authorization", exchange.getRequestHeaders().getFirst("Authorization")));
          Reply reply = replies.remove();
          exchange.getResponseHeaders().set(reply.header(), reply.value());
          exchange.sendResponseHeaders(reply.status(), 0);
          try (OutputStream body = exchange.getResponseBody()) {
            body.write(reply.body().replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
    AgentModule kimi = ChatAgents.kimi();
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/v1/";
    agent =
        new Harness(
            kimi.describedAs(
                kimi.descriptor()
                    .withSettings(Scripts.json("{'retries':'2','system':'Be brief'}"))
                    .withEnvironment(Map.of("LLM_BASE_URL", url, "LLM_API_KEY", KEY))),
            directory);
  }

  @AfterEach
  void stop() {
    agent.close();
    server.stop(0);
  }

  private void willStream(String events) {
    replies.add(new Reply(200, "Content-Type", "text/event-stream", events));
  }

  @Test
  void aNewAgentGetsTheTurnsThatHadAnAnswerFromTheHistory() {
    willStream(HELLO);
    replies.add(
        new Reply(
            400,
            "Content-Type",
            "application/json",
            "{'error':{'message':'Bad key " + KEY + "'}}"));
    willStream(HELLO);

    assertThat(agent.turn("one"))
        .isEqualTo(
            TurnCompleted.succeeded("Héllo").withUsage(new Usage("kimi-k3", 10, 2, 0, 3, null)));
    assertThat(agent.turn("two").error().message())
        .isEqualTo("The model's API answered 400: Bad key [key]");
    agent.reopen(null);
    agent.turn("three");

    assertThat(requests.get(2).path("messages").findValuesAsText("content"))
        .containsExactly("Be brief", "one", "Héllo", "three");
    assertThat(requests.get(2).path("authorization").asText()).isEqualTo("Bearer " + KEY);
    assertThat(agent.first(ReasoningCompleted.class).text()).isEqualTo("Hm");
    assertThat(agent.first(ContextUpdated.class).context().usedTokens()).isEqualTo(15);
  }

  @Test
  void aRetryWaitsAsItIsAskedToAndTheTurnSucceeds() {
    replies.add(new Reply(429, "Retry-After", "0.2", "slow down"));
    replies.add(new Reply(503, "Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT", ""));
    willStream(HELLO);

    assertThat(agent.turn("go").status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(agent.all(Notice.class))
        .extracting(notice -> notice.text().replaceFirst(".*Retry ", ""))
        .containsExactly("1 of 2 in 0.2 s.", "2 of 2 in 0.0 s.");
  }

  @Test
  void aLongWaitCanBeInterruptedAndALongerOneEndsTheTurnWithItsReset() {
    replies.add(new Reply(429, "Retry-After", "55", ""));
    replies.add(new Reply(429, "Retry-After", "3600", ""));
    PromptId waiting = agent.prompt("go");
    agent.first(Notice.class);
    agent.on(host -> host.interrupt(waiting));

    assertThat(agent.endOf(waiting).status()).isEqualTo(TurnStatus.INTERRUPTED);
    Instant before = Instant.now();
    Failure limit = agent.turn("again").error();
    assertThat(limit.message()).contains("wait of 60 min");
    assertThat(limit.kind()).isEqualTo(Kind.RATE_LIMITED);
    assertThat(limit.retryAt())
        .isBetween(before.plusSeconds(3600), Instant.now().plusSeconds(3600));
  }

  @Test
  void anAccountWithNoCreditIsNotAskedAgain() {
    replies.add(
        new Reply(
            429, "Retry-After", "0", "{'error':{'message':'No','code':'insufficient_quota'}}"));

    assertThat(agent.turn("go").error())
        .isEqualTo(
            new Failure("api_error", "The model's API answered 429: No", Kind.BILLING, null));
    assertThat(requests).hasSize(1);
  }

  @Test
  void anAnswerThatBreaksOffIsKeptAndNotAskedForAgain() {
    willStream("data: {'choices':[{'delta':{'content':'Half'}}]}\n\n");
    TurnCompleted end = agent.turn("go");
    assertThat(end.text()).isEqualTo("Half");
    assertThat(end.error().message()).contains("broke off");
    assertThat(end.error().kind()).isEqualTo(Kind.NETWORK);
    assertThat(requests).hasSize(1);
  }

  @Test
  void aServerMayAnswerAtOnceOrFailInMidStream() {
    replies.add(
        new Reply(
            200,
            "Content-Type",
            "application/json",
            "{'choices':[{'message':{'content':'Whole'},'finish_reason':'stop'}]}"));
    willStream("data: {'error':{'message':'overloaded','code':502}}\n\n");
    assertThat(agent.turn("go").text()).isEqualTo("Whole");
    assertThat(agent.turn("go").error())
        .isEqualTo(new Failure("api_error", "overloaded", Kind.OVERLOADED, null));
  }

  @Test
  void aServerThatIsDownIsNamedAfterTheRetries() {
    server.stop(0);
    Failure failure = agent.turn("go").error();
    assertThat(failure.kind()).isEqualTo(Kind.NETWORK);
    assertThat(failure.message()).startsWith("Cannot reach the model's API at 127.0.0.1:");
    assertThat(agent.all(Notice.class)).hasSize(2);
  }
}
