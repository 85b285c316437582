package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.TurnStatus;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user meets who comes back to a server that has gone to rest. */
@Tag("slow")
class RestIT {
  /** Longer than any silence that the services or a broker's session otherwise allow. */
  private static final Duration SLEEP = Duration.ofSeconds(11);

  @Test
  void afterRestAndALaptopsSleepTokensWorkAndTheNextPromptRunsWhereTheLastDid(
      @TempDir Path directory) {
    try (Machine machine = new Machine(directory)) {
      Server server =
          machine.configure("agents: {late: {protocol: oneshot, command: [late-agent]}}").serve();
      Server member = server.as("mia", UserRole.MEMBER);
      Watched session = member.start(NewSession.of("demo").withApprovals("allow"));
      session.turn("one");
      assertThat(server.agent("late", any -> true).ready()).isFalse();
      Eventually.patiently().until(() -> isResting(server));

      signal(machine, "STOP", server);
      machine.install("late-agent", "cat");
      Instant morning = Instant.now().plus(SLEEP);
      Eventually.patiently().until(() -> Instant.now().isAfter(morning));
      signal(machine, "CONT", server);

      assertThat(server.get("/readyz").status()).isEqualTo(200);
      assertThat(member.get("/v1/sessions").status()).isEqualTo(200);
      assertThat(isResting(server)).isTrue();

      assertThat(server.client.agents())
          .as("the first request sees a CLI that was installed meanwhile")
          .anyMatch(agent -> agent.id().equals("late") && agent.ready());
      assertThat(isResting(server)).isFalse();
      assertThat(session.turn("two").status()).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(session.all(SessionAssigned.class)).hasSize(1);
      assertThat(server.get("/v1/status").json().path("problems")).isEmpty();
      assertThat(server.process.err()).doesNotContain("WARN", "ERROR");
    }
  }

  private static boolean isResting(Server server) {
    return server.text(server.request("/metrics")).body().contains("\ndrover_resting 1");
  }

  private static void signal(Machine machine, String name, Server server) {
    machine.exec("sh", "-c", "kill -" + name + " " + server.process.pid()).succeeds();
  }
}
