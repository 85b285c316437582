package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Kafka;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.S3;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.platform.Resources;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real agent CLIs change machines. The two share only Kafka and the blob store. */
@Tag("tools")
@ExtendWith(Kafka.class)
class MovingAgentsIT {
  private final Resources resources = new Resources();

  @TempDir Path directory;
  private String bootstrap;
  private Machine a;
  private Machine b;
  private Server gateway;

  @BeforeEach
  void locate(Kafka.Broker broker) {
    bootstrap = broker.bootstrap();
  }

  @AfterEach
  void end() {
    resources.close();
  }

  /** Starts the gateway on B, and worker A. */
  private Program start(String blobs) {
    String shared =
        "kafka: {bootstrap: '%s', prefix: t%s, partitions: 1}\nblobs: %s\n"
            .formatted(bootstrap, Ids.random(), blobs);
    b =
        resources.add(
            RealAgents.machine(directory.resolve("b"), shared).set("DROVER_TOKEN", "shared"));
    a = resources.add(RealAgents.machine(directory.resolve("a"), shared));
    Program worker = a.drover("worker", "--id=a");
    gateway = b.serve("gateway");
    Eventually.patiently().until(() -> gateway.client.workers().size() == 1);
    return worker;
  }

  private void startWorkerB() {
    b.drover("worker", "--id=b");
    Eventually.patiently().until(() -> gateway.client.workers().size() == 2);
  }

  private List<Watched> editAFile(String... agents) {
    List<Watched> sessions =
        Stream.of(agents)
            .map(
                agent ->
                    gateway.start(
                        NewSession.of(agent)
                            .withApprovals("allow")
                            .withPrompt("RUN: echo pelican >note.txt")))
            .toList();
    for (Watched session : sessions) {
      assertThat(session.first(TurnCompleted.class).status())
          .as("%s", session)
          .isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(session.all(CheckpointSaved.class)).as("%s", session).hasSize(1);
    }
    return sessions;
  }

  @ParameterizedTest
  @ValueSource(strings = {"directory", "s3"})
  void claudeAndCodexRememberAndFindTheirFileAfterTheirMachineIsGone(String store)
      throws IOException {
    Program worker =
        start(
            store.equals("s3")
                ? resources.add(new S3(directory.resolve("s3"))).configuration()
                : "{directory: '" + directory + "/blobs'}");
    List<Watched> sessions = editAFile("claude", "codex");
    startWorkerB();

    List<ProcessHandle> agents =
        ProcessHandle.of(worker.pid()).orElseThrow().descendants().toList();
    worker.kill();
    long killed = System.nanoTime();
    agents.forEach(ProcessHandle::destroyForcibly);
    Disk.delete(a.home);
    // A prompt that is sent before the death is noticed must not be lost with the worker.
    List<PromptId> recalls = sessions.stream().map(session -> session.prompt("RECALL")).toList();

    for (int i = 0; i < sessions.size(); i++) {
      Watched session = sessions.get(i);
      assertThat(session.endOf(recalls.get(i)).text())
          .as("%s", session)
          .isEqualTo("First prompt: RUN: echo pelican >note.txt");
      System.out.printf(
          "%s, %s: answered %d ms after the kill%n",
          session.view().agent(), store, (System.nanoTime() - killed) / 1_000_000);
    }
    assertThat(b.exec("sh", "-c", "cat ~/.claude/projects/*/*.jsonl").succeeds())
        .as("The last answer before the kill")
        .contains("The tool said");
    assertThat(b.exec("sh", "-c", "cat ~/.codex/sessions/*/*/*/*.jsonl").succeeds())
        .as("The last answer before the kill")
        .contains("The tool said");
    for (Watched session : sessions) {
      assertThat(session.turn("RUN: cat note.txt && echo heron >>note.txt").text())
          .contains("pelican");
      assertThat(session.view().worker()).isEqualTo("b");
      assertThat(new String(gateway.client.diff(session.id), UTF_8)).endsWith("+pelican\n+heron\n");
      assertThat(session.all(Notice.class)).noneMatch(notice -> notice.text().contains("digest"));
    }
  }

  @Test
  void anotherAgentBringsItsFilesOrElseIsToldWhatWasSaid() {
    start("{directory: '" + directory + "/blobs'}");
    List<Watched> sessions = editAFile("qwen", "copilot", "pi", "goose");
    startWorkerB();
    gateway.client.drain("a");

    for (Watched session : sessions) {
      boolean keepsADatabase = session.view().agent().equals("goose");
      session.turn("RECALL");
      assertThat(
              session.all(Notice.class).stream()
                  .anyMatch(notice -> notice.text().contains("digest")))
          .as("%s", session)
          .isEqualTo(keepsADatabase);
      assertThat(session.view().worker()).isEqualTo("b");
      if (keepsADatabase) {
        assertThat(Offline.requestsOf(b)).containsPattern("User: RUN: echo pelican.*Agent goose");
      } else {
        assertThat(session.all(MessageCompleted.class))
            .as("%s", session.view().agent())
            .last()
            .asString()
            .contains("First prompt: RUN: echo pelican");
      }
    }
  }
}
