package dev.drover.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.AgentReach;
import dev.drover.model.api.WorkerReach;
import dev.drover.model.json.Json;
import dev.drover.platform.config.Config;
import dev.drover.platform.config.ConfigFile;
import dev.drover.platform.secrets.Keyring;
import dev.drover.worker.agents.WorkerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReachReportTest {
  @TempDir Path directory;

  private WorkerReach reach(String yaml, List<AgentReach> agents) throws IOException {
    Config config =
        ConfigFile.read(Files.writeString(directory.resolve("drover.yaml"), yaml), Map.of());
    return ReachReport.of(
        new WorkerSettings(
            "w1",
            Map.of(),
            1,
            config.workspaces(),
            config.retention(),
            Map.of(),
            1,
            null,
            config.limits().session(),
            config.setup(),
            Keyring.NONE,
            List.of(),
            false),
        agents);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{} | open",
        "{network: false} | open",
        "{kind: bubblewrap} | open",
        "{kind: bubblewrap, network: false} | none",
        "{kind: container, egress: {}} | proxy"
      })
  void itReportsTheNetworkThatIsEnforced(String sandbox, String network) throws IOException {
    assertThat(reach("sandbox: " + sandbox, List.of()).network()).isEqualTo(network);
  }

  @Test
  void itLeavesOutTheLoginOfTheCompanysProxy() throws IOException {
    WorkerReach reach =
        reach(
            "sandbox: {kind: bubblewrap, egress: {proxy: 'http://ann:hunter2@proxy.corp:3128'}}",
            List.of());

    assertThat(Json.text(reach)).contains("proxy.corp:3128").doesNotContain("ann", "hunter2");
    assertThat(reach.truncated()).isFalse();
  }

  @Test
  void longListsAreCutAndItSaysSo() throws IOException {
    List<String> names = IntStream.range(0, 100).mapToObj(n -> "name" + n).toList();
    WorkerReach reach =
        reach(
            "sandbox: {kind: bubblewrap, egress: {}}",
            names.stream().map(id -> new AgentReach(id, names, names, names)).toList());

    assertThat(reach.truncated()).isTrue();
    assertThat(Json.bytes(reach).length).isLessThan(ReachReport.MAX_CHARS + 200);
  }
}
