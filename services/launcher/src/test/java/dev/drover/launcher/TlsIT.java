package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Certificate;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GuardedKafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.json.Json;
import dev.drover.platform.secrets.Keyring;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS to the gateway, and TLS, SASL and the least ACLs to Kafka. */
@Tag("slow")
class TlsIT {
  @TempDir private Path directory;

  @Test
  @Tag("tools")
  void everyFaceSpeaksTlsAndARenewedCertificateIsTakenUp() {
    try (Machine machine = new Machine(directory)) {
      Certificate first = Certificate.make(machine, "dns:localhost", "-1d");
      Certificate expired = Certificate.make(machine, "dns:localhost", "-1y");
      Certificate second = Certificate.make(machine);
      machine.configure(
          "gateway: {heartbeat: 1s, publicUrl: 'https://localhost', tls: {certificate: cert.pem, key: key.pem}}");
      String certificate = Machine.write(machine.data.resolve("cert.pem"), first.pem()).toString();
      Machine.write(machine.data.resolve("key.pem"), second.key());
      assertThat(machine.drover("serve").refusal(1)).contains("gateway.tls", "is not the key");

      Machine.write(machine.data.resolve("key.pem"), first.key());
      Server server = machine.serve();
      assertThat(server.url).hasScheme("https");
      assertThat(server.process.err()).contains("Dashboard: https://localhost/#code=");
      String named = "localhost:" + server.url.getPort();
      assertThat(machine.drover("sessions", "--url=https://" + named).refusal(1))
          .contains("not trusted", "DROVER_CA");
      assertThat(machine.drover("run", "demo", "--approvals=allow", "hello").succeeds())
          .contains("Done");
      assertThat(
              machine
                  .set("DROVER_CA", certificate)
                  .drover("sessions", "--url=https://" + named)
                  .succeeds())
          .contains("hello");
      assertThat(
              machine
                  .exec(
                      "grpcurl",
                      "-cacert",
                      certificate,
                      "-H",
                      "x-api-key: " + server.token,
                      named,
                      "drover.v1.Sessions/Me")
                  .succeeds())
          .contains("admin");

      Machine.write(Path.of(certificate), expired.pem());
      Machine.write(machine.data.resolve("key.pem"), expired.key());
      server.process.awaitPrinted("(The old certificate stays in use.*expired at)");
      Machine.write(Path.of(certificate), second.pem());
      Machine.write(machine.data.resolve("key.pem"), second.key());
      server.process.awaitPrinted("(The new certificate is in use)");
      assertThat(machine.drover("sessions").succeeds()).contains("hello");
    }
  }

  @Test
  void eachServiceWorksWithItsOwnAclsAndNotWithAnothers() {
    try (Machine machine = new Machine(directory)) {
      Certificate certificate = Certificate.make(machine);
      GuardedKafka kafka =
          new GuardedKafka(machine, certificate, "gateway", "worker", "discovery", "released");
      machine
          .set("DROVER_TOKEN", "t")
          .set("DROVER_KEYSET", Keyring.NONE.withNewKey().export())
          .set("NAME", "none")
          .set("LOGIN", "none")
          .configure(
              """
        kafka:
          bootstrap: %s
          partitions: 1
          properties:
            security.protocol: SASL_SSL
            ssl.truststore.type: PEM
            ssl.truststore.location: %s
            sasl.mechanism: PLAIN
            sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="${NAME}" password="${LOGIN}";
        retention: {events: 3s, interval: 1s}
        agents: {variables: {protocol: oneshot, command: [sh, -c, env]}}
        """
                  .formatted(
                      kafka.bootstrap,
                      Machine.write(machine.home.resolve("ca.pem"), certificate.pem())));
      for (String service : List.of("gateway", "discovery")) {
        kafka.allow(machine.drover("acls", service, "User:" + service).succeeds());
      }
      String workersAcls = machine.drover("acls", "worker", "User:worker").succeeds();
      // As from before an upgrade.
      kafka.allow(workersAcls.replaceAll(".*drover\\.history.*\n", ""));
      assertThat(machine.drover("discovery").refusal(1)).contains("refused the credentials");
      assertThat(as(machine, "discovery").drover("gateway").refusal(1))
          .contains("may not create the topic drover.events")
          .doesNotContain("discovery-password");

      Program strangersDoctor = as(machine, "discovery").drover("doctor", "--kafka").finish();
      assertThat(strangersDoctor.exitCode()).isEqualTo(1);
      assertThat(strangersDoctor.out()).contains("✗ This client has no right on drover.events");

      Program discovery = as(machine, "discovery").drover("discovery");
      Program worker = as(machine, "worker").drover("worker", "--id=first");
      Server gateway = as(machine, "gateway").serve("gateway");
      gateway.agent("variables", AgentView::ready);
      Eventually.patiently()
          .until(
              () -> gateway.client.status().history().toString(),
              history -> history.contains("first, or Kafka's ACLs deny it the history topic"));
      kafka.allow(workersAcls);
      Eventually.patiently().until(() -> gateway.client.status().history().sealing());
      gateway.client.secrets().set(new NewSecret("variables", null, "GREETING", "hello", true));
      assertThat(gateway.answer(NewSession.of("variables"), "x"))
          .contains("GREETING=hello")
          .doesNotContain("worker-password");
      Watched session = gateway.start(NewSession.of("demo").withApprovals("allow"));
      session.turn("one");
      assertThat(session.file("drover-demo.md")).contains("one");
      Eventually.holds(
          gateway.process::toString,
          () -> gateway.get(session.path("/events?after=0")).status() == 410);
      // The next agent's digest is read from what is left of the log, and from its snapshot.
      gateway.client.handOff(
          session.id, Json.convert(Json.object().put("agent", "variables"), Handoff.class));
      gateway.client.prompt(session.id, "two");
      Eventually.holds(
          gateway.process::toString,
          () -> session.view().epoch() > 1 && session.view().state() == SessionState.IDLE);
      Eventually.holds(
          gateway.process::toString,
          () -> gateway.client.status().history().unsealedRecords() == 0);
      assertThat(gateway.process.err() + worker.err() + discovery.err())
          .doesNotContain("WARN", "ERROR");

      // The doctor tries a live cluster, and tells one service's rights from another's.
      Program ownRights = as(machine, "gateway").drover("doctor", "--kafka", "--service=gateway");
      Program othersRights = as(machine, "worker").drover("doctor", "--kafka", "--service=gateway");
      // These are the ACLs of the last release, which could not read most topics' settings.
      kafka.allow(
          workersAcls
              .replace("User:worker", "User:released")
              .replaceAll("(?m)^((?!.*drover\\.events).*) --operation DescribeConfigs", "$1"));
      Program released =
          as(machine, "released")
              .set("DROVER_CONFIG", machine.data.resolve("drover.yaml").toString())
              .drover("worker", "--id=old", "--data=old");
      assertThat(ownRights.succeeds())
          .contains("drover.events has the right settings, and allows Read, Write, Delete")
          .contains("drover.inbox.first allows Write", "An idempotent write");
      assertThat(othersRights.finish().out())
          .contains(
              "✗ Delete on drover.events is denied",
              "✗ Write on drover.snapshots is denied",
              "✗ Read on drover.replies is denied",
              "✗ DescribeConfigs on drover.history is denied");
      released.awaitPrinted("(is ready)");
      assertThat(released.err()).contains("settings of the topic drover.settings are unchecked");
    }
  }

  private static Machine as(Machine machine, String user) {
    return machine.set("NAME", user).set("LOGIN", user + "-password");
  }
}
