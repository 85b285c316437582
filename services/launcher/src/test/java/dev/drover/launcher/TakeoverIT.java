package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Frames;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Mock;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.FileView;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Controls on a cluster whose gateway is killed between any two of them. */
@ExtendWith(Kafka.class)
@Tag("slow")
class TakeoverIT {
  @AutoClose private Machine machine;
  private Server gateway;

  @BeforeEach
  void start(@TempDir Path directory, Kafka.Broker broker) {
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", "shared")
            .configure(
                Mock.configuration(
                    "",
                    "kafka: {bootstrap: '%s', prefix: t%s, partitions: 1}"
                        .formatted(broker.bootstrap(), Ids.random())));
    machine.drover("worker", "--id=w1");
    gateway = machine.serve("gateway");
    Eventually.patiently().until(() -> !gateway.client.workers().isEmpty());
  }

  private void restartGateway() {
    gateway.process.kill();
    gateway = machine.serve("gateway", "--port=" + gateway.url.getPort());
  }

  @Test
  void theExampleObservesParksDelegatesResumesAndTerminatesWithARestartAtEachStep() {
    Program example =
        machine
            .set("DROVER_URL", gateway.url.toString())
            .exec(
                Machine.JAVA,
                "-jar",
                Mock.EXAMPLE.resolve("target/takeover.jar").toString(),
                "mock",
                "--step");
    SessionId id =
        new SessionId(example.awaitPrinted("1. Observed (\\w+). It asks: execute rm notes.txt\n"));
    List<SessionState> states = new ArrayList<>();
    for (String next :
        List.of(
            "2. Parked",
            "3. Delegated to understudy",
            "4. Resumed. The report says: draft, approved",
            "5. Terminated",
            "")) {
      SessionView before = gateway.client.session(id);
      restartGateway();
      assertThat(gateway.client.session(id)).isEqualTo(before);
      states.add(before.state());
      if (before.state() == SessionState.PARKED) {
        gateway.watch(id).awaitNoProcess();
      }
      example.type("\n").awaitPrinted(next);
    }
    example.succeeds();

    Watched session = gateway.watch(id);
    session.awaitNoProcess();
    assertThat(states)
        .map(Object::toString)
        .containsExactly("waiting", "parked", "parked", "idle", "stopped");
    assertThat(session.events())
        .map(event -> event.data().type())
        .filteredOn(type -> type.matches("session.(?!confirmed).*|turn.completed|workspace.*"))
        .containsExactly(
            "session.created",
            "session.assigned",
            "turn.completed",
            "session.parked",
            "turn.completed",
            "session.released",
            "session.parked",
            "workspace.edited",
            "session.updated",
            "session.resumed",
            "session.assigned",
            "turn.completed",
            "session.released",
            "session.stopped");
    String conversation = session.all(ConversationUpdated.class).get(1).id();
    assertThat(machine.home.resolve(".mock-cli/conversations/" + conversation + ".txt"))
        .content()
        .containsSubsequence(
            "RUN: echo draft",
            "Tool: execute rm notes.txt (failed)",
            "Agent mock (interrupted)",
            "Keep the notes.");
  }

  /**
   * An approval is open while its client leaves, its gateway dies, two people answer, and its turn
   * is interrupted.
   */
  @Test
  void anOpenApprovalOutlastsItsClientAndItsGatewayAndIsResolvedOnce() {
    Watched session = gateway.start("mock");
    PromptId turn = session.prompt("RUN: echo once >>count &&& RUN: touch never");
    List<InteractionRequested> open =
        session.until(view -> view.interactions().size() == 2).interactions();
    try (Frames client = gateway.socket()) {
      client.ask("subscribe", "'session':'%s'", session.id);
      client.event("interaction.requested");
    }
    Server other =
        machine.serve("gateway", "--data=other", "--config=" + machine.data.resolve("drover.yaml"));
    restartGateway();
    assertThat(session.view().interactions()).isEqualTo(open);

    String route = session.path("/interactions/" + open.get(0).id());
    List<CompletableFuture<Integer>> answers =
        Stream.of(gateway, other)
            .map(
                via ->
                    CompletableFuture.supplyAsync(
                        () -> via.post(route, "{'decision':'allow'}").status()))
            .toList();
    assertThat(answers).map(CompletableFuture::join).containsExactlyInAnyOrder(202, 409);
    session.first(ToolCompleted.class);

    other.client.interrupt(session.id, turn);
    assertThat(session.endOf(turn).status()).isEqualTo(TurnStatus.INTERRUPTED);
    assertThat(
            gateway
                .post(session.path("/interactions/" + open.get(1).id()), "{'decision':'allow'}")
                .problem())
        .isEqualTo("409 interaction_closed");
    assertThat(session.all(InteractionResolved.class))
        .map(InteractionResolved::decision)
        .containsExactly(Decision.ALLOW, Decision.CANCELLED);
    assertThat(gateway.client.file(session.id, "").entries())
        .map(FileView::path)
        .containsExactly("count");
    assertThat(session.file("count")).isEqualTo("once\n");
  }

  @Test
  void anEditAndADeadlineOutliveTheWorkerAndTheGateway() {
    Watched session = gateway.start(NewSession.of("mock").withApprovals("allow"));
    session.turn("RUN: echo old >a; echo gone >b");
    session.park();
    gateway.client.edit(session.id, FileEdit.writing("a", "new\n"));
    gateway.client.edit(session.id, FileEdit.deleting("b"));
    Watched waiting =
        gateway.start(NewSession.of("mock").withApprovalTimeout(Duration.ofSeconds(1)));
    gateway.client.drain("w1");
    machine.drover(
        "worker",
        "--id=w2",
        "--data=elsewhere",
        "--config="
            + Machine.write(
                machine.work.resolve("w2.yaml"),
                new String(Disk.read(machine.data.resolve("drover.yaml")), UTF_8)
                    + "\nblobs: {directory: '"
                    + machine.data.resolve("blobs")
                    + "'}"));
    PromptId overdue = waiting.prompt("RUN: touch late");
    assertThat(waiting.first(InteractionRequested.class).expiresAt()).isNotNull();
    restartGateway();

    assertThat(waiting.endOf(overdue).text()).contains("was denied", "Nobody answered in time.");
    assertThat(waiting.first(InteractionResolved.class).by()).isEqualTo("deadline");
    assertThat(session.endOf(gateway.client.resume(session.id, "RUN: cat *").id()).text())
        .isEqualTo("new\n");
    assertThat(session.view().worker()).isEqualTo("w2");
  }
}
