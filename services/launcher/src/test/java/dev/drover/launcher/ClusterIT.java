package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.client.Received;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentView;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.TurnStatus;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.kafka.Sender;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The three services as separate processes, which share nothing but a broker. */
@ExtendWith(Kafka.class)
@Tag("slow")
class ClusterIT {
  private final String prefix = "t" + Ids.random();
  private final String events = prefix + ".events";
  @AutoClose private Machine machine;
  private String bootstrap;

  @BeforeEach
  void configure(@TempDir Path directory, Kafka.Broker broker) {
    bootstrap = broker.bootstrap();
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
        kafka: {prefix: %s, partitions: 1}
        blobs: {directory: blobs}
        agents:
          count: {protocol: lines, command: [sh, -c, 'i=0; while :; do i=$((i+1)); echo $i; sleep 0.01; done']}
          nap: {protocol: oneshot, command: [sh, -c, 'read s; sleep $s; echo slept']}
        """
                .formatted(prefix));
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "shared")
            .set("DROVER_KAFKA", bootstrap)
            .set("DROVER_CONFIG", config.toString());
  }

  private Server gateway(String name) {
    return machine.serve("gateway", "--data=" + name);
  }

  private Program worker(String id) {
    Program worker =
        machine.drover("worker", "--id=" + id, "--data=" + Ids.random(), "--label=name=" + id);
    worker.awaitPrinted("is ready");
    return worker;
  }

  @Test
  void aClientOfAKilledGatewayGoesOnAtAnotherWithNoGapAndNoRepeat() {
    worker("w1");
    Server one = gateway("one");
    Server two = gateway("two");
    Eventually.patiently().until(() -> !one.client.workers().isEmpty());
    SessionId id = one.start("count").id;
    Server.Reply receipt =
        one.post("/v1/sessions/" + id + "/prompts", "{'text':'x'}", "Idempotency-Key", "k");

    try (Frames before = one.socket();
        Frames after = two.socket()) {
      before.ask("subscribe", "'session':'%s'", id);
      Eventually.patiently().until(() -> before.events().size() > 30);
      one.process.kill();
      List<JsonNode> seen = new ArrayList<>(before.events());
      after.ask(
          "subscribe", "'session':'%s','after':%s", id, seen.get(seen.size() - 1).path("seq"));
      Watched session = two.watch(id);
      assertThat(two.post(session.path("/prompts"), "{'text':'x'}", "Idempotency-Key", "k").json())
          .isEqualTo(receipt.json());
      session.stop();
      after.event("session.stopped");
      seen.addAll(after.events());

      assertThat(seen).isEqualTo(session.events().stream().map(Received::json).toList());
      assertThat(session.all(SessionAssigned.class)).hasSize(1);
    }
  }

  @Test
  void aKilledWorkersSessionMovesAndDiscoveryFollows() {
    Program first = worker("w1");
    machine.drover("discovery").awaitPrinted("is ready");
    Server gateway = gateway("one");
    Callable<List<String>> installedOn =
        () ->
            gateway.client.agents().stream()
                .filter(agent -> agent.id().equals("demo"))
                .flatMap(agent -> agent.workers().stream())
                .map(AgentView.OnWorker::id)
                .toList();
    Eventually.patiently().until(installedOn, List.of("w1")::equals);
    Watched session = gateway.start("demo");
    PromptId cut = session.prompt("one");
    session.first(InteractionRequested.class);
    PromptId queued = session.prompt("two");

    first.kill();
    Program second = worker("w2");

    assertThat(session.endOf(cut).status()).isEqualTo(TurnStatus.LOST);
    assertThat(
            session
                .first(
                    event ->
                        queued.equals(event.turn()) && event.data() instanceof InteractionRequested)
                .epoch())
        .isEqualTo(2);
    assertThat(session.view().worker()).isEqualTo("w2");
    Eventually.patiently().until(installedOn, List.of("w2")::equals);

    worker("w2");
    assertThat(second.exitCode()).isEqualTo(1);
    assertThat(second.err()).contains("Another process has started with the id 'w2'");
  }

  @Test
  void junkAndStaleRecordsReachNoClientAndALaterFormatMakesTheGatewayUnready() {
    worker("w1");
    Server gateway = gateway("one");
    Eventually.patiently().until(() -> !gateway.client.workers().isEmpty());
    Watched session = gateway.start("nap");
    session.turn("0");
    String envelope = "{'v':1,'session':'" + session.id + "','time':'2026-01-01T00:00:00Z',";

    append(
        session.id,
        "not json",
        envelope + "'type':'output','epoch':7,'data':{'stream':'stdout','lines':['stale']}}",
        envelope + "'type':'weather','data':{'sunny':true}}");

    assertThat(session.first(Payload.Unknown.class).data().path("sunny").asBoolean()).isTrue();
    assertThat(session.printed()).isEqualTo("slept\n");
    assertThat(gateway.get("/v1/info").text("skippedRecords")).isEqualTo("1");
    assertThat(machine.drover("trace", session.id.value()).succeeds())
        .contains("REJECTED (malformed)", "REJECTED (stale_epoch)");

    append(session.id, envelope + "'fold':99,'type':'session.teleported','data':{}}");
    Eventually.patiently()
        .until(() -> gateway.get("/readyz").problem(), "503 upgrade_required"::equals);
  }

  /**
   * Making this many partitions keeps the broker from answering for longer than a heartbeat waits.
   */
  @Test
  void servicesThatStartTogetherWaitForABrokerThatIsStillMakingTheirTopics() {
    machine.set(
        "DROVER_CONFIG",
        Machine.write(
                machine.work.resolve("wide.yaml"),
                "kafka: {prefix: %s, partitions: 400}".formatted(prefix))
            .toString());
    List<Program> workers =
        Stream.of("w1", "w2")
            .map(id -> machine.drover("worker", "--id=" + id, "--data=" + id))
            .toList();
    gateway("one");
    workers.forEach(worker -> worker.awaitPrinted("is ready"));
  }

  @Test
  void aTopicThatWouldLoseOrMisplaceSessionsIsRefused() throws Exception {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap))) {
      gateway("one").process.close();
      admin.createPartitions(Map.of(events, NewPartitions.increaseTo(2))).all().get();
      assertThat(machine.drover("gateway", "--data=two").refusal(1))
          .contains("was made with 1 partitions and now has 2");

      admin.createTopics(List.of(new NewTopic(prefix + "x.events", 1, (short) 1))).all().get();
      Path config =
          Machine.write(machine.work.resolve("other.yaml"), "kafka: {prefix: " + prefix + "x}");
      assertThat(machine.drover("gateway", "--config=" + config).refusal(1))
          .contains("retention.ms", "Set it to -1");
    }
  }

  private void append(SessionId session, String... values) {
    try (Cluster cluster = Cluster.connect(KafkaSettings.DEFAULT.at(bootstrap, Map.of()));
        Sender sender = cluster.durableSender("test")) {
      for (String value : values) {
        sender.send(events, session.value(), value.replace('\'', '"').getBytes(UTF_8)).join();
      }
    }
  }
}
