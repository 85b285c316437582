package dev.drover.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.fleet.WorkerOperations.LostWorker;
import dev.drover.gateway.fleet.WorkerOperations.WorkerList;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.DrainPreview;
import dev.drover.model.api.Installation;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Heartbeat;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drains, and the list of workers, over the real log. The test plays the workers. */
class WorkersTest {
  private GatewayRig rig;
  private Workers workers;
  private WorkerMessenger messenger;
  private volatile Fleet fleet = fleet(worker("w1", Presence.LIVE, "mock"));
  private final FleetDirectory directory =
      new FleetDirectory(() -> fleet, id -> 0, Map.of(), () -> StoredSettings.EMPTY);
  private Function<String, WorkerRequest.Reply> answer;

  @BeforeEach
  void start(@TempDir Path folder) {
    rig = new GatewayRig(folder);
    messenger =
        new WorkerMessenger(
            rig.loop.context(),
            (worker, key, value) -> {
              assertThat(Json.read(value, WorkerRequest.class).task())
                  .isEqualTo(new WorkerRequest.Undrain());
              messenger.onReply(answer.apply(key));
              return CompletableFuture.completedFuture(0);
            },
            WorkerMessenger.PATIENCE);
    workers =
        new Workers(directory, rig.log, messenger, (condition, limit) -> Future.succeededFuture());
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aWorkerIsTheLastIfTheOthersDrainOrAreLost() {
    place("a", "");
    fleet =
        fleet(
            worker("w1", Presence.LIVE, "mock"),
            worker("w2", Presence.LEAVING, "mock"),
            worker("w3", Presence.LOST, "mock"));

    assertThat(preview().last()).isTrue();
    assertThat(preview().stranded()).isEqualTo(1);
    assertThat(preview().warnings()).singleElement().asString().startsWith("w1 is the last worker");
  }

  @Test
  void onlyWhatNoOtherWorkerCanTakeIsWarnedOf() {
    place("anywhere", "");
    fleet = fleet(worker("w1", Presence.LIVE, "mock"), worker("w2", Presence.LIVE, "mock"));
    assertThat(preview()).isEqualTo(new DrainPreview(false, 0, true, List.of()));

    place("labelled", "'workerSelector':{'name':'w1'}");
    place("local", "'workspace':{'kind':'directory','path':'/srv/app'}");
    assertThat(preview().stranded()).isEqualTo(1);
    assertThat(String.join(" ", preview().warnings()))
        .contains(
            "the last worker that can take 1 of its sessions",
            "1 of its sessions can go on only if another worker has the same directory");

    fleet = fleet(worker("w1", Presence.LIVE, "mock"), worker("w2", Presence.LIVE, "other"));
    assertThat(preview().stranded()).isEqualTo(3);
    assertThat(preview().warnings()).contains("No other worker can run mock.");
  }

  @Test
  void aDrainIsUndoneOnceTheWorkersHeartbeatSaysSo() {
    fleet = fleet(worker("w1", Presence.LEAVING, "mock"));
    answer = id -> WorkerRequest.Reply.of(id, true);
    assertThatThrownBy(this::undrain).hasMessageContaining("has not answered");

    answer =
        id -> {
          fleet = fleet(worker("w1", Presence.LIVE, "mock"));
          return WorkerRequest.Reply.of(id, true);
        };
    assertThat(undrain()).isEqualTo("live");
  }

  @Test
  void aWorkersRefusalReachesTheCaller() {
    fleet = fleet(worker("w1", Presence.LEAVING, "mock"));
    answer =
        id -> WorkerRequest.Reply.failed(id, new DroverException("conflict", "Shutting down."));
    assertThatThrownBy(this::undrain).hasMessageContaining("Shutting down.");
  }

  @Test
  void anUndoWaitsForTheLineAgentsThatTheDrainHasEnded() {
    place("lines", "'turns':false");
    fleet = fleet(worker("w1", Presence.LEAVING, "mock"));
    assertThatThrownBy(this::undrain).hasMessageContaining("still ending its line agents");
  }

  @Test
  void aWorkerOfAnEarlierReleaseCannotUndoAndThatIsSaidBeforehand() {
    Member current = worker("w1", Presence.LEAVING, "mock");
    fleet =
        fleet(new Member(Role.WORKER, current.incarnation(), Presence.LEAVING, current.report()));

    assertThat(preview().reversible()).isFalse();
    assertThat(preview().warnings())
        .contains("w1 runs an earlier release, so only a restart ends its drain.");
    assertThatThrownBy(this::undrain).hasMessageContaining("cannot undo a drain. Restart it");
  }

  @Test
  void idleSessionsAreCountedApartAlsoThoseOfLineAgents() {
    place("idle", "");
    place("quiet", "'turns':false");
    rig.append(place("busy", ""), GatewayRig.prompt("p1"));
    rig.append(rig.create("homeless", ""), GatewayRig.prompt("p1"));

    assertThat(list(Keyring.NONE).workers().get(0))
        .extracting("sessions", "running", "idle")
        .containsExactly(3, 1, 2);
    assertThat(rig.loop.get(() -> SessionCounts.of(rig.log.active().values())))
        .isEqualTo(new SessionCounts(1, 2, 1));
  }

  @Test
  void aWorkerShowsWhatHasFailedOnIt() {
    WorkerReport.InstallProgress failed =
        new WorkerReport.InstallProgress("1", Installation.State.FAILED, null, "The disk is full.");
    fleet =
        fleet(
            worker(
                "w1",
                Presence.LIVE,
                "mock",
                new WorkerReport.Cli(false, null, List.of(), failed, null)));

    assertThat(String.join(" ", list(Keyring.NONE.withNewKey()).workers().get(0).problems()))
        .contains(
            "lacks the key", "The install of mock has failed on worker w1. The disk is full.");
  }

  @Test
  void aWorkerIsListedAsLostOnlyIfItFellSilentLately() {
    Instant lately = rig.clock.instant().minusSeconds(60);
    fleet =
        new Fleet(
            List.of(
                worker("silent", Presence.LOST, "mock"),
                worker("stopped", Presence.LOST, "mock"),
                worker("old", Presence.LOST, "mock")),
            9,
            Map.of(
                new Incarnation("silent", 1), new Fleet.LastBeat(lately, Heartbeat.Status.LIVE),
                new Incarnation("stopped", 1), new Fleet.LastBeat(lately, Heartbeat.Status.GONE),
                new Incarnation("old", 1),
                    new Fleet.LastBeat(lately.minusSeconds(7200), Heartbeat.Status.LIVE)));

    assertThat(list(Keyring.NONE))
        .isEqualTo(new WorkerList(List.of(), List.of(new LostWorker("silent", lately))));
  }

  private SessionId place(String name, String members) {
    SessionId id = rig.create(name, members.replace('\'', '"'));
    rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(1));
    return id;
  }

  private DrainPreview preview() {
    return rig.loop.get(() -> workers.preview("w1"));
  }

  private String undrain() {
    return rig.loop.await(() -> Future.succeededFuture("w1").compose(workers::undrain)).status();
  }

  private WorkerList list(Keyring keys) {
    return rig.loop.get(
        () -> new WorkerViews(() -> fleet, directory, rig.log, keys, rig.clock).list());
  }

  private static Fleet fleet(Member... members) {
    return new Fleet(List.of(members), 9);
  }

  private static Member worker(String id, Presence presence, String agent) {
    return worker(id, presence, agent, WorkerReport.Cli.NONE);
  }

  private static Member worker(String id, Presence presence, String agent, WorkerReport.Cli cli) {
    WorkerReport.AgentOffer offer =
        new WorkerReport.AgentOffer(
            agent, agent, "x", List.of(), List.of(), null, AgentAbout.PLAIN, cli);
    return new Member(
        Role.WORKER,
        new Incarnation(id, 1),
        presence,
        WorkerReport.of(Map.of("name", id), 8, List.of(offer)),
        null,
        Set.of(Format.values()));
  }
}
