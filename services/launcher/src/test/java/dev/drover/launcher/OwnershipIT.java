package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.KafkaLink;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the egress proxy does for a cluster: it fences a worker that is cut off, and keeps budgets.
 */
@ExtendWith(Kafka.class)
@Tag("tools")
class OwnershipIT {
  private static final String PREFIX = "t" + Ids.random();
  private static final String TAKEOVER = "takeover";
  private static final String CURL = "curl -fsS --noproxy '' ";

  /** What the servers have been sent, in order. */
  private static final List<String> SEEN = new CopyOnWriteArrayList<>();

  private static Machine machine;
  private static KafkaLink gatewayLink;
  private static KafkaLink workerLink;
  private static ServerSocket lines;
  private static HttpServer site;
  private static HttpServer model;
  private static Server gateway;
  private static Program first;

  @BeforeAll
  static void start(@TempDir Path directory, Kafka.Broker broker) throws IOException {
    lines = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    site = serve(exchange -> SEEN.add(exchange.getRequestURI().getPath()), "ok");
    model =
        serve(
            exchange -> {},
            """
            data: {"model":"m-2026","usage":{"prompt_tokens":900,"completion_tokens":100}}

            data: [DONE]

            """);
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
            kafka: {prefix: %s, partitions: 2}
            blobs: {directory: blobs}
            prices: {m: {input: 1000, output: 1000}}
            sandbox:
              kind: bubblewrap
              egress: {allow: ["127.0.0.1:%d", "127.0.0.1:%d", "127.0.0.1:%d"]}
            agents:
              shell:
                protocol: oneshot
                command: [sh, -s]
                settings: {model: ["{model}"]}
                env: {LLM_BASE_URL: "http://127.0.0.1:%4$d/v1"}
            """
                .formatted(
                    PREFIX,
                    lines.getLocalPort(),
                    site.getAddress().getPort(),
                    model.getAddress().getPort()));
    gatewayLink = new KafkaLink(broker);
    workerLink = new KafkaLink(broker);
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "shared")
            .set("DROVER_CONFIG", config.toString());
    Program starting =
        machine.set("DROVER_KAFKA", gatewayLink.bootstrap()).drover("gateway", "--data=g");
    first =
        machine.set("DROVER_KAFKA", workerLink.bootstrap()).drover("worker", "--id=a", "--data=a");
    machine.set("DROVER_KAFKA", broker.bootstrap());
    gateway = machine.connect(starting);
    first.awaitPrinted("is ready");
    Eventually.patiently().until(() -> !gateway.client.workers().isEmpty());
  }

  @AfterAll
  static void stop() throws IOException {
    gatewayLink.restore();
    workerLink.restore();
    machine.close();
    gatewayLink.close();
    workerLink.close();
    lines.close();
    site.stop(0);
    model.stop(0);
  }

  private static HttpServer serve(Consumer<HttpExchange> observer, String reply)
      throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          observer.accept(exchange);
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(reply.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    return server;
  }

  private static void readTunnel() {
    try (Socket tunnel = lines.accept()) {
      new BufferedReader(new InputStreamReader(tunnel.getInputStream(), UTF_8))
          .lines()
          .forEach(SEEN::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A worker cannot tell these records from a gateway's heartbeats, so it asks what it still owns.
   */
  private static void putInDoubt(Kafka.Broker broker) {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.bootstrap()),
            new StringSerializer(),
            new StringSerializer())) {
      for (int i = 0; i < 10; i++) {
        producer.send(new ProducerRecord<>(PREFIX + ".members", "junk", "junk"));
      }
    }
    first.awaitPrinted("was counted as lost");
  }

  private static List<String> seen(String prefix) {
    return SEEN.stream().filter(each -> each.startsWith(prefix)).toList();
  }

  private static void awaitMoreOfEach(Watched session, String... prefixes) {
    for (String prefix : prefixes) {
      int before = seen(prefix).size();
      Eventually.holds(() -> session.events() + " " + SEEN, () -> seen(prefix).size() > before + 2);
      assertThat(seen(prefix))
          .as("none is lost")
          .startsWith(
              IntStream.range(0, before + 3).mapToObj(i -> prefix + i).toArray(String[]::new));
    }
  }

  @Test
  void requestsWaitOutAnOutageAndAReplacedWorkerServesNone(Kafka.Broker broker) {
    CompletableFuture.runAsync(OwnershipIT::readTunnel, task -> new Thread(task).start());
    String get = CURL + "http://127.0.0.1:" + site.getAddress().getPort();
    Watched session = gateway.start("shell");
    PromptId looping =
        session.prompt(
            """
            count() { i=0; while :; do $1 $i; i=$((i+1)); sleep 0.1; done; }
            line() { echo "#$1"; }
            request() { %s/a/$1 >/dev/null; }
            proxy=${HTTP_PROXY##*:}
            count line | socat -u - PROXY:127.0.0.1:127.0.0.1:%d,proxyport=${proxy%%/} &
            count request
            """
                .formatted(get, lines.getLocalPort()));
    awaitMoreOfEach(session, "/a/", "#");
    long agent = session.first(AgentStarted.class).pid();

    gatewayLink.cut();
    workerLink.cut();
    Program second = machine.drover("worker", "--id=b", "--data=b");
    first.awaitPrinted("no longer come back from Kafka");
    second.awaitPrinted("is ready");
    workerLink.restore();
    // The gateway is still away, as it is during its restart.
    awaitMoreOfEach(session, "/a/", "#");
    gatewayLink.restore();
    Eventually.patiently().until(() -> gateway.client.workers().size() == 2);
    putInDoubt(broker);
    awaitMoreOfEach(session, "/a/", "#");
    PromptId queued = session.prompt(get + "/b");
    assertThat(session.all(TurnCompleted.class)).as("nobody is evicted").isEmpty();

    workerLink.cut();
    assertThat(session.endOf(looping).status()).isEqualTo(TurnStatus.LOST);
    SEEN.add(TAKEOVER);
    assertThat(session.endOf(queued).text()).isEqualTo("ok");
    assertThat(session.view().worker()).isEqualTo("b");
    assertThat(Program.isRunning(agent)).as("the first agent is still trying").isTrue();

    workerLink.restore();
    Eventually.patiently().until(() -> !Program.isRunning(agent));
    assertThat(SEEN.stream().dropWhile(each -> !each.equals(TAKEOVER)))
        .containsExactly(TAKEOVER, "/b");
  }

  @Test
  void anAgentThatReportsNothingIsStoppedAtItsBudget() {
    String call = CURL + "-d '{}' $LLM_BASE_URL/chat/completions >/dev/null";
    for (Budget budget : List.of(new Budget(3000L, null, null), new Budget(null, 3.0, null))) {
      Watched session = gateway.start(NewSession.of("shell").withModel("m").withBudget(budget));
      TurnCompleted within = session.turn(call + ";" + call);
      assertThat(within.status()).as("%s", session).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(within.usage()).isEqualTo(new Usage("m", 1800, 0, 0, 200, null));

      TurnCompleted cut = session.turn(call + "; sleep 600");
      assertThat(cut.error().code()).isEqualTo("budget_exceeded");
      assertThat(cut.usage().tokens()).isEqualTo(1000);
    }
  }
}
