package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two sessions side by side in the real bubblewrap. Each script is bounded in itself. */
@Tag("tools")
class SessionLimitsIT {
  private static final NewSession SANDBOXED = NewSession.of("shell").withSandbox("bubblewrap");

  @Test
  void theSessionThatPassesALimitEndsAloneAndGoesOnAtItsNextPrompt(@TempDir Path directory) {
    try (Machine machine =
        new Machine(directory)
            .configure(
                """
        limits: {sessionMemory: 64MiB, sessionProcesses: 30, sessionDisk: 16MiB}
        agents:
          shell: {protocol: oneshot, command: [sh]}
        """)) {
      Server server = machine.serve();
      Watched neighbour =
          server.start(SANDBOXED.withWorkspace(Workspace.directory(machine.work.toString())));
      PromptId waiting =
          neighbour.prompt(
              "head -c 40M /dev/zero >/tmp/fits; touch waiting; until [ -e go ]; do sleep 0.1; done");
      Eventually.patiently().until(() -> Files.exists(machine.work.resolve("waiting")));

      Watched greedy = server.start(SANDBOXED);
      assertPasses(
          greedy,
          "limits.sessionMemory (64MiB)",
          "echo kept >file; for d in /tmp /var/tmp /dev/shm; do head -c 25M /dev/zero >$d/x; done; sleep 20");
      assertPasses(
          greedy,
          "limits.sessionProcesses (30)",
          "for i in $(seq 60); do (env -i setsid sleep 20 &); done; sleep 20");
      assertPasses(
          greedy,
          "limits.sessionDisk (16MiB)",
          "head -c 10M /dev/zero >~/big; exec 3>open; rm open; head -c 10M /dev/zero >&3; sleep 20");
      assertThat(greedy.turn("rm ~/big; cat file").text()).isEqualTo("kept\n");

      Machine.write(machine.work.resolve("go"), "");
      assertThat(neighbour.endOf(waiting).status()).isEqualTo(TurnStatus.SUCCEEDED);
    }
  }

  private static void assertPasses(Watched session, String limit, String script) {
    TurnCompleted end = session.turn(script);
    assertThat(end.status()).as("%s", session).isEqualTo(TurnStatus.FAILED);
    assertThat(end.error().code()).as("%s", session).isEqualTo("resource_limit");
    assertThat(end.error().message()).contains(limit);
  }
}
