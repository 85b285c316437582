package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.secrets.Keyring;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A trigger under load and through its gateways' deaths, and what it refuses. */
@Tag("slow")
@ExtendWith(Kafka.class)
class DeliveriesIT {
  private static final int DELIVERIES = 1000;
  private static final int MAX_BYTES = 512 * 1024;
  private static final String SECRET = "the-triggers-secret";
  private static final String SIGNATURE = "X-Hub-Signature-256: ";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose private static Machine machine;
  private static final List<Server> gateways = new ArrayList<>();
  private static List<URI> addresses;

  /** The agent adds each prompt's number to this file. */
  private static Path worked;

  @AutoClose("shutdownNow")
  private final ExecutorService senders = Executors.newFixedThreadPool(16);

  private final Map<Integer, Set<String>> runsAcknowledged = new ConcurrentHashMap<>();
  private final AtomicInteger retries = new AtomicInteger();

  @BeforeAll
  static void start(@TempDir Path directory, Kafka.Broker broker) {
    worked = Machine.write(directory.resolve("worked"), "");
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
            kafka: {prefix: t%s, partitions: 2}
            blobs: {directory: blobs}
            agents:
              tally: {protocol: oneshot, command: [sh, -c, 'sed -n "s/^Issue //p" >>"$0"', '%s']}
            """
                .formatted(Ids.random(), worked));
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", Ids.random())
            .set("DROVER_KEYSET", Keyring.NONE.withNewKey().export())
            .set("DROVER_KAFKA", broker.bootstrap())
            .set("DROVER_CONFIG", config.toString());
    machine.drover("worker");
    machine.drover("discovery");
    List<Program> starting = List.of(gateway(0, 0), gateway(1, 0));
    starting.forEach(program -> gateways.add(machine.connect(program)));
    addresses = gateways.stream().map(gateway -> gateway.url).toList();
    gateways.forEach(gateway -> gateway.agent("tally", agent -> agent.ready()));
  }

  /** Each gateway is killed in turn, so one of the deaths is that of the automation's runner. */
  @Test
  void aThousandDeliveriesSentTwiceWhileAGatewayIsKilledGiveAThousandRuns() throws IOException {
    save("load");
    Instant start = Instant.now();

    deliverAndKill(1, DELIVERIES / 2, gateways.get(0));
    gateways.set(0, machine.connect(gateway(0, addresses.get(0).getPort())));
    deliverAndKill(DELIVERIES / 2 + 1, DELIVERIES, gateways.get(1));
    Duration delivered = Duration.between(start, Instant.now());

    Server survivor = gateways.get(0);
    awaitAllRuns(survivor);
    System.out.printf(
        "%d deliveries were each acknowledged twice in %d s, with %d retries, and had run in %d s.%n",
        DELIVERIES,
        delivered.toSeconds(),
        retries.get(),
        Duration.between(start, Instant.now()).toSeconds());

    List<JsonNode> runs = runsOf(survivor);
    assertThat(runs).hasSize(DELIVERIES);
    assertThat(runs).filteredOn(run -> !run.path("status").asText().equals("succeeded")).isEmpty();
    assertThat(runs).extracting(run -> run.path("task").asText()).doesNotHaveDuplicates();
    for (JsonNode run : runs) {
      int issue = Integer.parseInt(run.path("about").asText().replaceFirst(".*#", ""));
      assertThat(runsAcknowledged.get(issue)).containsExactly(run.path("id").asText());
    }
    assertThat(Files.readAllLines(worked).stream().map(Integer::valueOf).sorted())
        .containsExactlyElementsOf(IntStream.rangeClosed(1, DELIVERIES).boxed().toList());
    assertThat(survivor.get("/v1/usage").json().at("/total/turns").asInt()).isEqualTo(DELIVERIES);
    assertThat(retries).as("Deliveries that met a dead gateway").hasPositiveValue();
  }

  /** Where a body is unfinished, a gateway that waited for it would never answer. */
  @Test
  void whatIsUnsignedTooLargeOrMalformedIsRefusedAtOnceAndLeavesNoRun() throws IOException {
    save("strict");
    String good = issueOpened(1);
    String signed = SIGNATURE + signatureOf(good);
    String unfinished = "Content-Length: " + good.length();
    String pastTheLimit = "%x\r\n%s".formatted(2 * MAX_BYTES, " ".repeat(MAX_BYTES + 1));

    assertThat(statusOf("strict", "{", unfinished)).as("unsigned").isEqualTo(401);
    assertThat(statusOf("nothing", "{", signed, unfinished)).as("unknown").isEqualTo(404);
    assertThat(statusOf("strict", "{", signed, "Content-Length: " + (MAX_BYTES + 1)))
        .as("too large by its length")
        .isEqualTo(413);
    assertThat(statusOf("strict", pastTheLimit, signed, "Transfer-Encoding: chunked"))
        .as("too large in chunks")
        .isEqualTo(413);
    assertThat(statusOf("strict", issueOpened(2), signed, unfinished))
        .as("with the signature of another body")
        .isEqualTo(401);
    for (String malformed :
        List.of("", "{\"action\":", "[1]", "payload=%7B%7D", "{} {}", "{\"a\":".repeat(50_000))) {
      assertThat(
              statusOf(
                  "strict",
                  malformed,
                  SIGNATURE + signatureOf(malformed),
                  "Content-Length: " + malformed.length()))
          .as("%.20s", malformed)
          .isEqualTo(400);
    }
    assertThat(gateways.get(0).get("/v1/automations/strict/runs").json().path("runs")).isEmpty();
  }

  private static Program gateway(int number, int port) {
    return machine.drover(
        "gateway", "--data=" + machine.home.resolve("gateway" + number), "--port=" + port);
  }

  private static void save(String id) {
    Server.Reply saved =
        gateways
            .get(0)
            .post(
                "/v1/automations",
                """
                {'id': '%s', 'secret': '%s', 'concurrency': 20,
                 'trigger': {'kind': 'github', 'anyone': true, 'ignoreComments': true},
                 'task': {'agent': 'tally', 'payload': 'Issue {{ forge.number }}\\nFix it.'}}"""
                    .formatted(id, SECRET));
    assertThat(saved.status()).as("%s", saved.json()).isEqualTo(201);
  }

  /** The twins of a delivery go to the two gateways at once. Every other twin has a new id. */
  private void deliverAndKill(int first, int last, Server doomed) {
    List<CompletableFuture<Void>> sent = new ArrayList<>();
    for (int issue : IntStream.rangeClosed(first, last).toArray()) {
      String id = Ids.random();
      sent.add(CompletableFuture.runAsync(() -> deliver(issue, id, 0), senders));
      String twin = issue % 2 == 0 ? id : Ids.random();
      sent.add(CompletableFuture.runAsync(() -> deliver(issue, twin, 1), senders));
    }
    sent.get(sent.size() / 2).join();
    doomed.process.kill();
    sent.forEach(CompletableFuture::join);
  }

  /** Whatever gets no 202 goes to the other gateway, as behind a load balancer. */
  private void deliver(int issue, String id, int firstGateway) {
    String body = issueOpened(issue);
    Instant deadline = Instant.now().plus(Program.PATIENCE);
    for (int attempt = firstGateway; ; attempt++) {
      HttpRequest request =
          HttpRequest.newBuilder(addresses.get(attempt % 2).resolve("/v1/hooks/load"))
              .timeout(Program.PATIENCE)
              .headers("Content-Type", "application/json", "X-GitHub-Event", "issues")
              .headers("X-GitHub-Delivery", id, "X-Hub-Signature-256", signatureOf(body))
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build();
      HttpResponse<byte[]> answer =
          HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
              .exceptionally(unreachable -> null)
              .join();
      if (answer != null && answer.statusCode() == 202) {
        runsAcknowledged
            .computeIfAbsent(issue, any -> ConcurrentHashMap.newKeySet())
            .add(Json.parseObject(answer.body()).path("id").asText());
        return;
      }
      retries.incrementAndGet();
      assertThat(Instant.now()).as("Issue %d got %s", issue, answer).isBefore(deadline);
    }
  }

  /** The patience starts again with every hundred runs. */
  private static void awaitAllRuns(Server gateway) {
    for (int left : IntStream.iterate(DELIVERIES - 100, n -> n >= 0, n -> n - 100).toArray()) {
      Eventually.patiently()
          .pollInterval(Duration.ofMillis(250))
          .until(
              () -> gateway.get("/v1/automations/load").json(),
              view -> view.path("queued").asInt() + view.path("running").asInt() <= left);
    }
  }

  private static List<JsonNode> runsOf(Server gateway) {
    List<JsonNode> runs = new ArrayList<>();
    JsonNode page;
    do {
      page = gateway.get("/v1/automations/load/runs?offset=" + runs.size()).json().path("runs");
      page.forEach(runs::add);
    } while (!page.isEmpty());
    return runs;
  }

  /** Sends only these bytes, and keeps the connection open until the answer comes. */
  private static int statusOf(String automation, String body, String... headers)
      throws IOException {
    URI gateway = addresses.get(0);
    try (Socket socket = new Socket(gateway.getHost(), gateway.getPort())) {
      socket.setSoTimeout(10_000);
      socket
          .getOutputStream()
          .write(
              "POST /v1/hooks/%s HTTP/1.1\r\nHost: %s\r\n%s\r\n\r\n%s"
                  .formatted(automation, gateway.getAuthority(), String.join("\r\n", headers), body)
                  .getBytes(US_ASCII));
      String status =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
      return Integer.parseInt(status.split(" ", -1)[1]);
    }
  }

  private static String issueOpened(int number) {
    return """
        {"action": "opened", "issue": {"number": %d, "title": "Totals are wrong"},
         "repository": {"html_url": "https://github.com/acme/shop"}, "sender": {"id": 1, "login": "ann"}}"""
        .formatted(number);
  }

  private static String signatureOf(String body) {
    return "sha256=" + Hashing.hmacSha256(SECRET.getBytes(UTF_8)).hashString(body, UTF_8);
  }
}
