package dev.drover.gateway.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.ResultBlobs;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The questions that have no answer, beside a worker of an earlier release that is never asked. */
class DiffsTest {
  private static final Requester ANN = Requester.patient("ann");
  private static final Call CALL =
      new Call(Caller.ANONYMOUS, null, null, Promise.<Void>promise().future());

  @AutoClose private GatewayRig rig;
  private Blobs blobs;
  private Diffs diffs;
  private SessionId id;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    Member released =
        new Member(
            Role.WORKER,
            new Incarnation("w1", 1),
            Member.Presence.LIVE,
            WorkerReport.of(Map.of(), 1, List.of()));
    FleetDirectory fleet =
        new FleetDirectory(
            () -> new Fleet(List.of(released), 1),
            worker -> 0,
            Map.of(),
            () -> StoredSettings.EMPTY);
    ResultBlobs results = new ResultBlobs(rig.loop.context(), blobs, () -> false);
    Workspaces workspaces =
        new Workspaces(
            rig.loop.context(), new SessionLookup(rig.log), fleet, null, null, blobs, results);
    diffs = new Diffs(rig.loop.context(), rig.log, workspaces, blobs, results);
    id = rig.create("s_1", "");
    rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(1));
  }

  @Test
  void aWorkerOfAnEarlierReleaseGetsNoNewQuestion() {
    assertThat(
            List.of(
                outcome(() -> diffs.changes(id, DiffScope.ALL, ANN)),
                outcome(
                    () -> diffs.content(id, DiffScope.ALL.withPath("a"), DiffScope.Side.NEW, CALL)),
                outcome(() -> diffs.patch(id, DiffScope.ALL.withPath("a"), CALL)),
                outcome(
                    () -> diffs.patch(id, DiffScope.ALL.withBase(DiffScope.Base.CURRENT), CALL))))
        .allMatch(problem -> problem.startsWith("upgrade_required: Worker w1 runs an earlier"));
  }

  @Test
  void aTurnWithNoCheckpointSaysWhy() {
    turn("p_unsaved", TurnCompleted.succeeded(""));
    turn("p_lost", new TurnCompleted(TurnStatus.LOST, null, null, null));
    turn("p_running");
    rig.append(id, GatewayRig.prompt("p_queued"));
    rig.append(id, GatewayRig.prompt("p_cancelled"));
    rig.append(rig.event(id, TurnCompleted.interrupted()).inTurn(new PromptId("p_cancelled")));

    assertThat(ofTurn("p_unsaved")).startsWith("no_checkpoint: Turn p_unsaved ended without");
    assertThat(ofTurn("p_lost")).startsWith("no_checkpoint: Turn p_lost was lost");
    assertThat(ofTurn("p_running")).startsWith("conflict: Turn p_running has not ended");
    assertThat(ofTurn("p_queued")).startsWith("conflict: ");
    assertThat(ofTurn("p_cancelled"))
        .startsWith("no_checkpoint: Prompt p_cancelled started no turn");
    assertThat(ofTurn("p_unknown")).startsWith("turn_not_found: ");
  }

  @Test
  void formatOneKnowsOnlyThatATurnWhichNamesItAgainChangedNothing() {
    CheckpointId first = new CheckpointId(1, 1);
    new Checkpoints(blobs.store(), id)
        .put(
            new Manifest(
                1,
                first,
                Instant.EPOCH,
                "/",
                null,
                List.of(),
                List.of(),
                Map.of(),
                0,
                0,
                null,
                null));
    turn("p_1", new CheckpointSaved(first, 100), TurnCompleted.succeeded(""));
    turn("p_2", new CheckpointSaved(first, 0), TurnCompleted.succeeded(""));

    assertThat(ofTurn("p_1")).startsWith("no_checkpoint: ").contains("earlier release");
    assertThat(ofTurn("p_2")).isEqualTo("[]");
  }

  private void turn(String turn, Payload... events) {
    PromptId prompt = new PromptId(turn);
    rig.append(id, GatewayRig.prompt(turn));
    rig.append(rig.event(id, new TurnStarted()).inEpoch(1).inTurn(prompt));
    for (Payload data : events) {
      rig.append(rig.event(id, data).inEpoch(1).inTurn(prompt));
    }
  }

  private String ofTurn(String turn) {
    DiffScope scope = DiffScope.ALL.withTurn(new PromptId(turn));
    return outcome(() -> diffs.changes(id, scope, ANN).map(changes -> changes.files()));
  }

  private String outcome(Supplier<Future<?>> request) {
    return rig.loop.await(
        () ->
            request
                .get()
                .map(String::valueOf)
                .otherwise(why -> Problem.of(why).code() + ": " + Problem.of(why).detail()));
  }
}
