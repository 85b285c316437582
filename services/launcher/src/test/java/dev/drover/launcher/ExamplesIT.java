package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.client.Received;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.TwoGateways;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.UsageReport;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The short examples of clients, each run as docs/guides/examples.md says. */
@ExtendWith(Kafka.class)
@Tag("tools")
class ExamplesIT {
  @AutoClose private static TwoGateways cluster;
  private static Machine machine;
  private static Server server;

  @BeforeAll
  static void start(@TempDir Path directory, Kafka.Broker broker) {
    cluster = new TwoGateways(directory, broker);
    machine = cluster.machine;
    server = cluster.steady;
  }

  @Test
  void curlRunsATurnAndAllowsItsEdit() {
    List<JsonNode> events = jsonLines(machine.exec(example("curl.sh")).succeeds());

    assertThat(events)
        .extracting(event -> event.path("type").asText())
        .containsSubsequence(
            "session.created", "file.changed", "turn.completed", "session.stopped");
  }

  @Test
  void nodeFollowsAcrossAKilledGatewayWithNoGapAndNoRepeat() {
    Watched session = server.start("count");
    session.awaitPrinted("1\n");
    Program follower = machine.exec("node", example("follow.mjs"), session.id.value());
    follower.awaitPrinted("\"type\":\"output\"");
    Program mover =
        machine.exec(
            "env",
            "DROVER_URL=" + cluster.edge().url + "," + server.url,
            "node",
            example("follow.mjs"),
            session.id.value());
    mover.awaitPrinted("\"type\":\"output\"");
    cluster.kill();
    follower.awaitPrinted("Trying again");
    int atTheKill = session.events().size();
    Eventually.patiently().until(() -> session.events().size() > atTheKill);
    Eventually.patiently().until(() -> mover.out().lines().count() > atTheKill);
    cluster.restart();
    Eventually.patiently().until(() -> follower.out().lines().count() > atTheKill);
    session.stop();

    assertThat(jsonLines(follower.succeeds()))
        .isEqualTo(jsonLines(mover.succeeds()))
        .isEqualTo(session.events().stream().map(Received::json).toList());
  }

  @Test
  void nodeGivesUpOnAnErrorThatWaitingCannotCure() {
    Program follower = machine.exec("node", example("follow.mjs"), "s_0");

    assertThat(follower.exitCode()).isOne();
    assertThat(follower.err()).contains("s_0");
  }

  @Test
  void javaRunsATurnAndAsksOnStdin() {
    Program turn =
        machine.exec(Machine.JAVA, "-jar", example("client/target/client.jar"), "demo", "hello");

    assertThat(turn.type("y\n").succeeds())
        .containsSubsequence("Hello!", "Allow Edit drover-demo.md? [y/N]", "Done:", "SUCCEEDED");
  }

  @Test
  void theKafkaConsumerAgreesWithDroverUsageDespiteARepeatedRecord(Kafka.Broker broker) {
    server.answer(NewSession.of("demo").withApprovals("allow"), "free");
    server.answer(NewSession.of("scripted").withModel("unpriced"), "one");
    Watched priced = server.start("scripted");
    priced.turn("two");
    Event end = priced.first(event -> event.data() instanceof TurnCompleted);
    Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrap());
    try (var kafka =
        new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
      kafka.send(
          new ProducerRecord<>(cluster.eventsTopic, priced.id.value(), EventCodec.encode(end)));
    }
    priced.turn("three");

    Program usage = machine.drover("usage", "--json", "--url=" + server.url);
    Program consumer =
        machine.exec(
            Machine.JAVA,
            "-jar",
            example("cost/target/cost.jar"),
            broker.bootstrap(),
            cluster.eventsTopic,
            example("cost/prices.json"));
    ObjectNode expected = Json.object();
    Json.read(usage.succeeds().getBytes(UTF_8), UsageReport.class)
        .groups()
        .forEach(group -> expected.set(group.key().get("agent"), Json.tree(group.totals())));
    assertThat(jsonLines(consumer.succeeds())).isEqualTo(jsonLines(expected.toString()));
    assertThat(expected.at("/scripted/costUsd").asDouble()).isEqualTo(0.0004);
    assertThat(expected.at("/scripted/unpricedTurns").asInt()).isOne();
    assertThat(server.get(priced.path("/trace?rejected=true")).json().path("rejected")).hasSize(1);
  }

  private static String example(String path) {
    return Machine.CHECKOUT.resolve("examples").resolve(path).toString();
  }

  private static List<JsonNode> jsonLines(String text) {
    return text.lines().<JsonNode>map(line -> Json.parseObject(line.getBytes(UTF_8))).toList();
  }
}
