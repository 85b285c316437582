package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Endpoint;
import dev.drover.launcher.rig.Endpoint.Message;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.NewWebhook;
import dev.drover.model.event.Workspace;
import dev.drover.platform.secrets.Keyring;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Webhooks across the death of every gateway, and across a change of keys. */
@Tag("slow")
@ExtendWith(Kafka.class)
class WebhookCrashIT {
  @Test
  void whatEndedOrWasUnderWayWhileEveryGatewayWasDownArrivesAfterwards(
      @TempDir Path directory, Kafka.Broker broker) throws Exception {
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
            kafka: {prefix: t%s, partitions: 2}
            blobs: {directory: blobs}
            agents: {shell: {protocol: oneshot, command: [sh]}}
            """
                .formatted(Ids.random()));
    Keyring keys = Keyring.NONE.withNewKey();
    try (Endpoint endpoint = new Endpoint();
        Machine machine =
            new Machine(directory)
                .set("DROVER_TOKEN", Ids.random())
                .set("DROVER_KEYSET", keys.export())
                .set("DROVER_KAFKA", broker.bootstrap())
                .set("DROVER_CONFIG", config.toString())) {
      machine.drover("worker");
      Server first = machine.serve("gateway", "--data=" + machine.home.resolve("first"));
      Eventually.holds(
          first.process::err, () -> !first.get("/v1/workers").json().path("workers").isEmpty());
      String secret =
          first
              .client
              .webhooks()
              .save(NewWebhook.of("ci", endpoint.answer(Endpoint.SILENCE).url()))
              .secret();
      Watched session =
          first.start(
              NewSession.of("shell").withWorkspace(Workspace.directory(machine.work.toString())));
      session.turn("echo under way");
      String cut = endpoint.await(1, session.id).get(0).id();
      session.prompt("echo waiting; until [ -e go ]; do sleep 0.02; done; echo unseen");
      session.awaitPrinted("waiting");

      first.process.kill();
      Machine.write(machine.work.resolve("go"), "");
      Program trace = traceUntilTwoTurns(machine, session);
      endpoint.answer(204).received.clear();
      Instant restart = Instant.now();
      // With no store of its own, so that all it knows is from Kafka.
      machine.serve("gateway", "--data=" + machine.home.resolve("second"));

      assertThat(endpoint.await(2, session.id))
          .as(trace::out)
          .satisfiesExactlyInAnyOrder(
              again -> assertThat(again.verified(secret).id()).isEqualTo(cut),
              (Message unseen) -> {
                assertThat(unseen.verified(secret).text("/data/text")).contains("unseen");
                assertThat(Instant.parse(unseen.text("/timestamp"))).isBefore(restart);
              });
    }
  }

  @Test
  void aWebhookOutlivesItsKey(@TempDir Path directory) throws Exception {
    try (Endpoint endpoint = new Endpoint();
        Machine machine = new Machine(directory)) {
      Server server = machine.serve();
      String secret = server.client.webhooks().save(NewWebhook.of("ci", endpoint.url())).secret();
      machine.drover("keyset", "add").succeeds();
      assertThat(machine.drover("keyset", "prune").refusal(1)).contains("drover secrets rotate");
      server.process.close();

      server = machine.serve();
      assertThat(server.client.secrets().rotate().resealed()).isEqualTo(1);
      machine.drover("keyset", "prune").succeeds();
      server.process.close();

      server = machine.set("DROVER_KEYSET", Keyring.NONE.withNewKey().export()).serve();
      assertThat(machine.drover("status").finish().out()).contains("✗ This gateway lacks the key");
      assertThat(server.client.setup().onboarding().problems())
          .singleElement()
          .asString()
          .startsWith("This gateway lacks the key");
      server.process.close();

      server = machine.set("DROVER_KEYSET", "").serve();
      assertThat(server.client.status().problems()).isEmpty();
      Watched session = server.start(NewSession.of("demo").withApprovals("allow"));
      session.turn("hello");
      assertThat(endpoint.await(1, session.id).get(0).verified(secret).text("/type"))
          .isEqualTo("turn.completed");
    }
  }

  /** A trace is read from Kafka, and needs no gateway. */
  private static Program traceUntilTwoTurns(Machine machine, Watched session) {
    return Eventually.patiently()
        .until(
            () -> machine.drover("trace", session.id.value()).finish(),
            trace -> trace.out().split("turn.completed", -1).length > 2);
  }
}
