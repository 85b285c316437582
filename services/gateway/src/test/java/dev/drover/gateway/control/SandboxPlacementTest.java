package dev.drover.gateway.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.WorkerReach;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.internal.Records;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.members.WorkerReport.WorkerSetup;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A session goes only to a worker with its sandbox, and with an egress proxy if a secret has hosts.
 */
class SandboxPlacementTest {
  private static final WorkerSetup HOST = setup(List.of("host"), Map.of(), WorkerReach.OPEN);
  private static final WorkerSetup CONFINED =
      setup(List.of("bubblewrap"), Map.of(), WorkerReach.PROXY);
  private static final StoredSecret OF_SHOP =
      StoredSecret.of(
              new StoredSecret.Name(null, "shop", false, "TOKEN"),
              false,
              new byte[] {1},
              Keyring.NONE.withNewKey(),
              StoredSettings.EMPTY)
          .withHosts(List.of("api.example.com"));

  @Test
  void aSandboxThatNoWorkerOffersIsRefusedWithTheCause() {
    WorkerSetup broken =
        setup(List.of("host"), Map.of("bubblewrap", "Install bwrap."), WorkerReach.OPEN);

    assertThat(verdict("'sandbox':'host'", live(CONFINED)))
        .contains("sandbox_unavailable", "the sandbox 'host'", "Worker w1 offers bubblewrap");
    assertThat(verdict("'sandbox':'container'", live(HOST))).contains("Worker w1 offers host");
    assertThat(verdict("'sandbox':'bubblewrap'", live(broken)))
        .endsWith("does not work: Install bwrap.");
    assertThat(verdict("'sandbox':'host'", live(CONFINED), live(HOST))).isEqualTo("accepted");
  }

  @Test
  void itWaitsForAWorkerThatIsStillTryingItsSandboxOrIsAwayOrHasNotJoined() {
    assertThat(verdict("'sandbox':'bubblewrap'", live(HOST))).isEqualTo("accepted");
    assertThat(verdict("'sandbox':'container','workerSelector':{'gpu':'yes'}", live(HOST)))
        .isEqualTo("accepted");
    for (Member.Presence presence : Member.Presence.values()) {
      assertThat(verdict("'sandbox':'host'", live(CONFINED), worker(presence, HOST)))
          .isEqualTo("accepted");
      assertThat(verdict("'project':'shop'", live(HOST), worker(presence, CONFINED)))
          .isEqualTo("accepted");
    }
  }

  @Test
  void aSecretWithHostsIsRefusedWhereNoWorkerHasAProxy() {
    assertThat(verdict("'project':'shop'", live(HOST), live(WorkerSetup.BARE)))
        .contains("sandbox_unavailable", "secret with hosts", "sandbox.egress");
    assertThat(verdict("'project':'shop','sandbox':'host'", live(HOST), live(CONFINED)))
        .contains("secret with hosts");
    assertThat(verdict("'project':'blog'", live(HOST))).isEqualTo("accepted");
  }

  @Test
  void aSessionWhoseSecretGetsHostsLeavesItsWorkerUntilOneHasAProxy(@TempDir Path directory) {
    try (ControlRig rig = new ControlRig(directory)) {
      SessionId bound = rig.start("s_shop", "'project':'shop'");
      SessionId other = rig.start("s_blog", "'project':'blog'");
      rig.settings.write(OF_SHOP).join();
      for (SessionId id : List.of(bound, other)) {
        rig.fromAgent(id, TurnCompleted.interrupted());
        rig.send(id, GatewayRig.prompt("p2"));
      }
      rig.after(Duration.ofSeconds(1));

      assertThat(rig.session(other).turn()).isNotNull();
      assertThat(rig.session(bound).lease()).isNull();

      rig.workerHas(CONFINED);
      rig.after(Duration.ofSeconds(1));

      assertThat(rig.session(bound).turn()).isNotNull();
    }
  }

  @Test
  void aSessionWhoseOwnerStoresAKeyLeavesAWorkerWithNoSandbox(@TempDir Path directory) {
    try (ControlRig rig = new ControlRig(directory)) {
      SessionId id = rig.start("s_own", "'project':'blog'");
      StoredSecret.Name own =
          new StoredSecret.Name("mock", null, false, "A_KEY", rig.session(id).by(), false);
      rig.settings
          .write(
              StoredSecret.of(
                  own, false, new byte[] {1}, Keyring.NONE.withNewKey(), StoredSettings.EMPTY))
          .join();
      rig.fromAgent(id, TurnCompleted.interrupted());
      rig.send(id, GatewayRig.prompt("p2"));
      rig.after(Duration.ofSeconds(1));

      assertThat(rig.session(id).lease()).isNull();
    }
  }

  private static String verdict(String members, Member... workers) {
    StoredSettings stored = StoredSettings.EMPTY.with(Map.of(OF_SHOP.key(), OF_SHOP), 1);
    FleetDirectory directory =
        new FleetDirectory(() -> new Fleet(List.of(workers), 1), id -> 0, Map.of(), () -> stored);
    try {
      directory.admitSandbox(GatewayRig.settings(members.replace('\'', '"')), "ann");
      return "accepted";
    } catch (DroverException e) {
      return e.code() + ": " + e.getMessage();
    }
  }

  private static WorkerSetup setup(
      List<String> sandboxes, Map<String, String> broken, String network) {
    return new WorkerSetup(
        0,
        sandboxes,
        List.of(),
        broken,
        new WorkerReach(
            network, List.of(), List.of(), false, null, List.of(), List.of(), null, null, null,
            null, false),
        true);
  }

  private static Member live(WorkerSetup setup) {
    return worker(Member.Presence.LIVE, setup);
  }

  private static Member worker(Member.Presence presence, WorkerSetup setup) {
    WorkerReport.AgentOffer mock =
        new WorkerReport.AgentOffer(
            "mock",
            "Mock",
            "test",
            List.of(),
            List.of(),
            null,
            AgentAbout.PLAIN,
            WorkerReport.Cli.NONE);
    return new Member(
        Role.WORKER,
        new Incarnation("w1", 1),
        presence,
        Records.with(WorkerReport.of(Map.of(), 1, List.of(mock)), "setup", setup));
  }
}
