package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Payload.AgentStarted;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Workers and gateways die, freeze and drain, and the session goes on. */
@ExtendWith(Kafka.class)
@Tag("slow")
class FailoverIT {
  @AutoClose private Machine machine;
  private Path gate;

  /** The agent runs each prompt as a script, but answers Drover's own with a word. */
  @BeforeEach
  void configure(@TempDir Path directory, Kafka.Broker broker) {
    gate = directory.resolve("gate");
    machine =
        new Machine(directory)
            .install(
                "shell", "p=$(cat); case $p in Your*) echo continued ;; *) eval \"$p\" ;; esac")
            .install("gate", "echo waiting $$; until [ -e '" + gate + "' ]; do sleep 0.05; done");
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
        kafka: {prefix: t%s, partitions: 2}
        blobs: {directory: blobs}
        workspaces: {checkpointLimit: 1MiB, roots: ["${ROOT:-/}"]}
        agents:
          shell: {protocol: oneshot, command: [shell]}
          notes: {protocol: lines, command: [sh, -c, 'while read l; do echo $l >>notes; echo $(cat notes); done']}
        """
                .formatted(Ids.random()));
    machine
        .set("DROVER_TOKEN", "shared")
        .set("DROVER_KAFKA", broker.bootstrap())
        .set("DROVER_CONFIG", config.toString());
  }

  private Server gateway(String name) {
    Server gateway = machine.serve("gateway", "--data=" + name);
    machine.set("DROVER_URL", gateway.url.toString());
    return gateway;
  }

  private Program worker(Server gateway, String id, String... options) {
    Program worker =
        machine.drover(
            Stream.concat(Stream.of("worker", "--id=" + id, "--data=" + id), Stream.of(options))
                .toArray(String[]::new));
    worker.awaitPrinted("is ready");
    Eventually.patiently()
        .until(() -> gateway.client.workers().stream().anyMatch(known -> known.id().equals(id)));
    return worker;
  }

  private void signal(String name, Program program) {
    machine.exec("sh", "-c", "kill -" + name + " " + program.pid()).succeeds();
  }

  @Test
  void aFrozenWorkerIsReplacedAndFencedAndTheFollowUpRunsOnTheLastCheckpoint() {
    Server gateway = gateway("g");
    Program frozen = worker(gateway, "a");
    Watched session = gateway.start(NewSession.of("shell").withOnLost(OnLost.CONTINUE));
    session.turn("echo saved >file");
    PromptId cut = session.prompt("echo unsaved >file; gate; echo zombie; sleep 600");
    session.awaitPrinted("waiting");
    long agent = session.all(AgentStarted.class).get(1).pid();
    PromptId queued = session.prompt("cat file");
    worker(gateway, "b");

    signal("STOP", frozen);
    try {
      Machine.write(gate, "");
      assertThat(session.endOf(queued).text()).isEqualTo("saved\n");
    } finally {
      signal("CONT", frozen);
    }
    Eventually.patiently().until(() -> !Program.isRunning(agent));

    assertThat(session.endOf(cut).status()).isEqualTo(TurnStatus.LOST);
    assertThat(session.printed()).contains("continued\nsaved").doesNotContain("zombie");
    assertThat(session.all(Notice.class))
        .singleElement()
        .asString()
        .contains("from worker a to b", "stays on a");
    assertThat(session.view().worker()).isEqualTo("b");
  }

  @Test
  void sigtermAndDrainLetTheTurnEndAndThenMoveEverySession() {
    Server gateway = gateway("g");
    machine.set("DROVER_DRAIN_TIMEOUT", "2m");
    Program first = worker(gateway, "a");
    machine.set("DROVER_DRAIN_TIMEOUT", "100ms");
    Watched session = gateway.start("shell");
    Watched lines = gateway.start(NewSession.of("notes").withPrompt("one"));
    PromptId running = session.prompt("gate; echo done >file");
    PromptId queued = session.prompt("cat file");
    session.awaitPrinted("waiting");
    lines.awaitPrinted("one\n");
    worker(gateway, "b");

    first.terminate();
    Eventually.patiently().until(() -> "b".equals(lines.view().worker()));
    lines.prompt("two");
    lines.awaitPrinted("one two\n");
    assertThat(session.view().worker()).isEqualTo("a");
    assertThatThrownBy(() -> gateway.client.undrain("a")).hasMessageContaining("is shutting down");
    Machine.write(gate, "");
    assertThat(session.endOf(running).status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(session.endOf(queued).text()).isEqualTo("done\n");
    first.exitCode();

    Program drain = machine.drover("workers", "drain", "b");
    assertThat(drain.succeeds()).isEmpty();
    assertThat(drain.err()).contains("Warning: b is the last worker", "drover workers undrain b");
    assertThat(machine.drover("workers").succeeds()).containsPattern("b +draining +0/");
    assertThat(machine.drover("workers", "drain", "zz").refusal(1)).contains("No worker 'zz'");
    PromptId waiting = session.prompt("cat file");
    assertThat(session.view().reason()).contains("Worker b is draining", "Undo the drain");
    assertThat(gateway.get("/v1/info").json().at("/demand/waiting").asInt()).isEqualTo(2);
    worker(gateway, "a");
    assertThat(session.endOf(waiting).text()).isEqualTo("done\n");
  }

  @Test
  void aSessionGoesWhereItsDirectoryIsAndWaitsForASlotThatAnIdleOneGivesUp() {
    Server one = gateway("one");
    Server two = gateway("two");
    machine.set("ROOT", machine.data.toString());
    worker(two, "elsewhere");
    machine.set("ROOT", machine.work.toString());
    worker(two, "here", "--slots=1");
    NewSession inWork =
        NewSession.of("shell").withWorkspace(Workspace.directory(machine.work.toString()));
    Watched first = two.start(inWork);
    first.prompt("gate");
    first.awaitPrinted("waiting");
    List<Watched> others =
        Stream.generate(() -> two.start(inWork.withPrompt("echo ran"))).limit(3).toList();
    Eventually.patiently().until(() -> others.get(0).view().reason().contains("Every slot"));

    // Whichever partitions were the dead gateway's, the other must take them on.
    one.process.kill();
    Machine.write(gate, "");
    for (Watched other : others) {
      other.awaitPrinted("ran\n");
      assertThat(other.first(SessionAssigned.class).worker()).isEqualTo("here");
    }
  }

  @Test
  void theDiffOutlivesEveryWorkerAndAFileThatIsTooLargeCostsOnlyItself() {
    machine
        .exec(
            "sh",
            "-c",
            "git init -q repo && cd repo && git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m first")
        .succeeds();
    Server gateway = gateway("g");
    Program worker = worker(gateway, "a");
    Watched session =
        gateway.start(
            NewSession.of("shell").withWorkspace(Workspace.worktree(machine.work + "/repo")));
    session.turn("echo saved >file");
    assertThat(session.events().stream().map(event -> event.event().type()).toList())
        .endsWith("checkpoint.saved", "turn.completed");
    assertThat(session.turn("head -c 2000000 /dev/zero >big; echo later >>file").status())
        .isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(session.first(Notice.class).text())
        .contains("all but 'big'", "workspaces.checkpointLimit");

    worker.close();
    assertThat(machine.drover("diff", session.id.value()).succeeds())
        .containsPattern("^# Left out, as the checkpoint lacks it .*: big\n")
        .endsWith("+saved\n+later\n");
  }
}
