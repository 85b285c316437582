package dev.drover.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.control.Scheduler;
import dev.drover.model.Incarnation;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.event.Workspace;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.StoredSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * A service of an earlier release is kept from what it does not know, such as a clone's submodules
 * or LFS files.
 */
class EarlierReleasesTest {
  private static final Workspace CLONE = Workspace.cloneOf("https://example.com/app.git");

  @Test
  void theyAreRefusedWhileSuchAGatewayRuns() {
    FleetDirectory mixed = directoryOf(member(Role.GATEWAY, Presence.LIVE));
    FleetDirectory upgraded =
        directoryOf(
            member(Role.GATEWAY, Presence.LOST),
            member(Role.GATEWAY, Presence.LIVE, Format.WORKSPACE_2));

    assertThatThrownBy(() -> mixed.upgradeGate().admit(CLONE.withLfs(true)))
        .hasMessageContaining("Upgrade");
    assertThatCode(() -> mixed.upgradeGate().admit(CLONE)).doesNotThrowAnyException();
    assertThatCode(() -> upgraded.upgradeGate().admit(CLONE.withLfs(true)))
        .doesNotThrowAnyException();
  }

  @Test
  void theyWaitForAWorkerThatKnowsThem() {
    Member earlier = member(Role.WORKER, Presence.LIVE);
    Member current = member(Role.WORKER, Presence.LIVE, Format.WORKSPACE_2);
    Set<Format> formats = Format.neededFor(CLONE.withSubmodules(true));
    Scheduler.Needs needs =
        new Scheduler.Needs("bot", Map.of(), null, null, null, null, false, formats, false);

    assertThat(directoryOf(earlier).obstacleTo(needs).orElseThrow()).contains("Upgrade");
    assertThat(directoryOf(earlier, current).obstacleTo(needs)).isEmpty();
  }

  @Test
  void aSessionThatMovesAvoidsSuchAWorkerUnlessOneOfThoseSavedIt() {
    Member earlier = member(Role.WORKER, Presence.LIVE);
    Member current = member(Role.WORKER, Presence.LIVE, Format.CHECKPOINT_2);
    Member lostEarlier =
        new Member(Role.WORKER, new Incarnation("lost", 1), Presence.LOST, earlier.report());

    assertThat(choiceAfter("unknown", earlier, current)).isEqualTo(new Scheduler.On(current));
    assertThat(choiceAfter("unknown", earlier)).isEqualTo(new Scheduler.On(earlier));
    assertThat(choiceAfter("lost", earlier, current, lostEarlier))
        .isEqualTo(new Scheduler.On(earlier));
  }

  private static Scheduler.Choice choiceAfter(String lastWorker, Member... workers) {
    return Scheduler.choose(
        new Scheduler.Needs("bot", Map.of(), null, null, null, lastWorker, false, Set.of(), true),
        new Fleet(List.of(workers), 1),
        worker -> 0);
  }

  private static FleetDirectory directoryOf(Member... members) {
    return new FleetDirectory(
        () -> new Fleet(List.of(members), 1), worker -> 0, Map.of(), () -> StoredSettings.EMPTY);
  }

  private static Member member(Role role, Presence presence, Format... formats) {
    WorkerReport.AgentOffer bot =
        new WorkerReport.AgentOffer(
            "bot",
            "Bot",
            "test",
            List.of(),
            List.of(),
            null,
            AgentAbout.PLAIN,
            WorkerReport.Cli.NONE);
    return new Member(
        role,
        new Incarnation("m" + formats.length, 1),
        presence,
        WorkerReport.of(Map.of(), 1, List.of(bot)),
        null,
        Set.of(formats));
  }
}
