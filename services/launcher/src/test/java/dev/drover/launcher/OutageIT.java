package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.model.api.NewToken;
import dev.drover.model.api.UserRole;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What people and monitors are told while Kafka is away. */
@Tag("tools")
class OutageIT {
  @Test
  void everyWayOfAskingNamesKafka(@TempDir Path directory) {
    try (Machine machine = new Machine(directory).set("DROVER_TOKEN", "shared")) {
      Program broker = machine.drover("broker", "--port=0");
      machine.set("DROVER_KAFKA", broker.awaitPrinted("is ready at (\\S+)\n"));
      Server gateway = machine.serve("gateway");
      String viewer =
          gateway.client.tokens().create(new NewToken("vic", null, UserRole.VIEWER, null)).token();

      broker.kill();
      Eventually.patiently().until(() -> gateway.get("/readyz").status() == 503);
      assertThat(machine.drover("doctor").finish().out()).contains("✗ The gateway has lost touch");

      machine.set("DROVER_TOKEN", viewer);
      assertThat(machine.drover("status").finish().out()).contains("You are vic", "lost touch");
      String bearer = "Authorization: Bearer " + viewer;
      assertThat(machine.exec("curl", "-fsS", "-H", bearer, gateway.url + "/metrics").succeeds())
          .contains("drover_problem{code=\"not_ready\"} 1.0");
      Program listing = machine.drover("sessions");
      Eventually.holds(listing::err, () -> listing.err().matches("(?s)Still trying.*your token.*"));
      assertThat(gateway.process.err()).contains("no longer come back from Kafka");
      gateway.process.kill();
    }
  }
}
