package dev.drover.launcher.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.Received;
import dev.drover.launcher.rig.Endpoint;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Daemons;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.api.SearchPage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.platform.secrets.Keyring;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A cluster of the last release becomes one of this build, a service at a time, while in use. */
@Tag("tools")
@ExtendWith(Kafka.class)
class UpgradeIT {
  private static final String CONFIG =
      """
      kafka: {prefix: %s, partitions: 1}
      blobs: {directory: blobs}
      retention: {interval: 4s%s}
      agents: {shell: {protocol: oneshot, command: [sh]}}
      """;

  private final String prefix = "t" + Ids.random();

  /** All that a gateway has served of each session that is at rest. It must never change. */
  private final Map<SessionId, List<JsonNode>> served = new LinkedHashMap<>();

  @AutoClose private Machine machine;
  @AutoClose private Endpoint endpoint;
  private ReleasedBuild released;
  private String bootstrap;
  private Path releasedConfig;
  private Path newConfig;
  private Watched oldest;
  private PromptId oldestTurn;
  private List<SearchPage.Hit> hits;

  @BeforeEach
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void prepare(@TempDir Path directory, Kafka.Broker broker)
      throws IOException, InterruptedException {
    released = ReleasedBuild.get(directory);
    bootstrap = broker.bootstrap();
    releasedConfig = Machine.write(directory.resolve("old.yaml"), CONFIG.formatted(prefix, ""));
    newConfig =
        Machine.write(directory.resolve("new.yaml"), CONFIG.formatted(prefix, ", kafkaSize: 1B"));
    endpoint = new Endpoint();
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", Ids.random())
            .set("DROVER_KEYSET", Keyring.NONE.withNewKey().export())
            .set("DROVER_KAFKA", bootstrap)
            .set("DROVER_DRAIN_TIMEOUT", "60s");
  }

  @Test
  @Timeout(value = 8, unit = TimeUnit.MINUTES)
  void noEventForkSearchOrWebhookDiffersBeforeDuringOrAfter() throws Exception {
    Server one = machine.connect(startReleased("gateway", "--data=g1"));
    Program second = startReleased("gateway", "--data=g2");
    Program discovery = startReleased("discovery");
    Program worker = startReleased("worker", "--id=w1", "--data=w1");
    Server two = machine.connect(second);
    awaitWorkers(1, one, two);
    String secret = one.client.webhooks().save(NewWebhook.of("ci", endpoint.url())).secret();
    oldest = one.start("shell");
    oldestTurn = oldest.prompt("echo aardvark | tee notes");
    oldest.turn("seq 20000; echo later >>notes");
    remember(oldest);
    hits = search(one).hits();
    assertThat(hits).isNotEmpty();
    assertNothingChanged(one, two);
    SteadyUser user = new SteadyUser(one);

    discovery.close();
    startNew("discovery");
    startNew("worker", "--id=w2", "--data=w2", "--label=release=new");
    awaitWorkers(2, one, two);
    Watched onNew = one.start(NewSession.of("shell").withWorkerSelector(Map.of("release", "new")));
    assertThat(onNew.turn("seq 20000; echo new >file").status()).isEqualTo(TurnStatus.SUCCEEDED);
    remember(onNew);
    user.awaitAnotherTurn();
    assertNothingChanged(one, two);

    two = upgrade(two, "g2");
    user.awaitAnotherTurn();
    assertNothingChanged(one, two);
    // Each release's gateway asks each release's worker.
    for (Server gateway : List.of(one, two)) {
      assertThat(new String(gateway.client.diff(oldest.id), UTF_8)).contains("+later");
      assertThat(new String(gateway.client.diff(onNew.id), UTF_8)).contains("+new");
    }

    assertADrainCannotBeUndone("w1", one, two);
    worker.close();
    startNew("worker", "--id=w1", "--data=w1").awaitPrinted("is ready");
    user.awaitAnotherTurn();
    assertNothingChanged(one, two);
    assertThat(historyOf(two).path("sealing").asBoolean(true)).isFalse();
    assertThat(startOfKafka()).as("A released gateway reads only Kafka").isZero();

    one = upgrade(one, "g1");
    user.awaitAnotherTurn();
    List<Received> followed = user.finish();
    served.put(user.session.id, followed.stream().map(Received::json).toList());
    long last = followed.get(followed.size() - 1).seq();
    Eventually.holds(two.process::err, () -> startOfKafka() > last);
    assertThat(historyOf(two).path("sealedBytes").asLong()).isPositive();
    Server empty = startNewGateway("g3", 0);
    assertNothingChanged(one, two, empty);
    assertThat(empty.watch(oldest.id).turn("cat notes").text()).contains("aardvark\nlater");
    assertEachTurnWasDelivered(empty, secret);
  }

  /** Runs one turn after another in one session, and follows it, through a gateway's restart. */
  private static final class SteadyUser {
    final Watched session;
    private final DroverClient client;
    private final List<Received> followed = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> done;
    private volatile int turns;
    private volatile boolean finishing;

    SteadyUser(Server gateway) {
      session = gateway.start("shell");
      client = DroverClient.connect(gateway.url, gateway.token, Program.PATIENCE);
      done =
          CompletableFuture.runAsync(
              this::work, task -> Daemons.named("steady-user").newThread(task).start());
    }

    void awaitAnotherTurn() {
      int before = turns;
      Eventually.holds(session::toString, () -> done.isDone() || turns > before + 1);
      if (done.isDone()) {
        done.join();
      }
    }

    /** Stops the session, and returns every event that was followed. */
    List<Received> finish() {
      finishing = true;
      done.orTimeout(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
      return followed;
    }

    private void work() {
      try (EventFeed feed = client.follow(session.id, 0)) {
        for (int turn = 1; !finishing; turn++) {
          client.prompt(session.id, "sleep 0.5; echo x >>count; wc -l <count");
          TurnCompleted end = (TurnCompleted) readUntil(feed, TurnCompleted.class);
          // So each turn ran once, on the files of the turn before, on whichever worker.
          assertThat(end.text()).as("%s", end).isEqualToIgnoringWhitespace(String.valueOf(turn));
          turns = turn;
        }
        client.stop(session.id);
        readUntil(feed, SessionStopped.class);
      }
    }

    private Payload readUntil(EventFeed feed, Class<? extends Payload> type) {
      while (true) {
        Received event = feed.next().orElseThrow();
        followed.add(event);
        if (type.isInstance(event.data())) {
          return event.data();
        }
      }
    }
  }

  /** Each gateway serves the same events and hits as ever, and forks the oldest turn. */
  private void assertNothingChanged(Server... gateways) {
    for (Server gateway : gateways) {
      served.forEach(
          (id, events) ->
              Eventually.patiently()
                  .untilAsserted(
                      () ->
                          assertThat(gateway.watch(id).events().stream().map(Received::json))
                              .startsWith(events.toArray(JsonNode[]::new))));
      SearchPage found =
          Eventually.patiently().until(() -> search(gateway), page -> !page.partial());
      assertThat(found.hits()).isEqualTo(hits);
      Watched fork = gateway.fork(oldest, NewFork.at(oldestTurn));
      assertThat(fork.file("notes")).isEqualTo("aardvark\n");
      remember(fork);
    }
  }

  private void assertEachTurnWasDelivered(Server gateway, String secret) throws Exception {
    for (SessionId id : served.keySet()) {
      List<String> turns =
          gateway.watch(id).events().stream()
              .filter(event -> event.data() instanceof TurnCompleted)
              .map(event -> event.event().turn().value())
              .toList();
      Eventually.patiently()
          .untilAsserted(
              () ->
                  assertThat(endpoint.about(id))
                      .filteredOn(message -> message.text("/type").equals("turn.completed"))
                      .extracting(message -> message.text("/data/turn"))
                      .hasSameElementsAs(turns));
    }
    // A message may come twice, even from both releases, but is then the same.
    Map<String, JsonNode> byId = new LinkedHashMap<>();
    for (Endpoint.Message message : endpoint.received) {
      JsonNode body = message.verified(secret).json();
      assertThat(byId.computeIfAbsent(message.id(), first -> body)).isEqualTo(body);
    }
  }

  private void remember(Watched session) {
    served.put(session.id, session.events().stream().map(Received::json).toList());
  }

  private SearchPage search(Server gateway) {
    return gateway.client.search(Map.of("q", "aardvark", "session", oldest.id.value()).entrySet());
  }

  /** On the same disk and port. */
  private Server upgrade(Server gateway, String data) {
    gateway.process.close();
    return startNewGateway(data, gateway.url.getPort());
  }

  /**
   * A trim may overtake a gateway's start. It then asks to be started again, as a supervisor would.
   */
  private Server startNewGateway(String data, int port) {
    Program gateway;
    do {
      gateway = startNew("gateway", "--data=" + data, "--port=" + port);
    } while (gateway.awaitPrinted("(is ready|start again)").equals("start again"));
    return machine.connect(gateway);
  }

  private Program startReleased(String... arguments) {
    return released.drover(machine.set("DROVER_CONFIG", releasedConfig.toString()), arguments);
  }

  private Program startNew(String... arguments) {
    return machine.set("DROVER_CONFIG", newConfig.toString()).drover(arguments);
  }

  private long startOfKafka() throws Exception {
    TopicPartition partition = new TopicPartition(prefix + ".events", 0);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap))) {
      return admin
          .listOffsets(Map.of(partition, OffsetSpec.earliest()))
          .partitionResult(partition)
          .get()
          .offset();
    }
  }

  private static void assertADrainCannotBeUndone(
      String releasedWorker, Server releasedGateway, Server newGateway) {
    assertThat(newGateway.client.previewDrain(releasedWorker).reversible()).isFalse();
    newGateway.client.drain(releasedWorker);
    assertThatThrownBy(() -> newGateway.client.undrain(releasedWorker))
        .hasMessageStartingWith("Worker " + releasedWorker + " runs an earlier release");
    assertThatThrownBy(() -> releasedGateway.client.undrain(releasedWorker))
        .hasMessageStartingWith("The gateway runs an earlier release");
  }

  private static JsonNode historyOf(Server gateway) {
    return gateway.get("/v1/status").json().path("history");
  }

  private static void awaitWorkers(int count, Server... gateways) {
    for (Server gateway : gateways) {
      Eventually.holds(gateway.process::err, () -> gateway.client.workers().size() == count);
    }
  }
}
