package dev.drover.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.AgentReach;
import dev.drover.model.api.WorkerReach;
import dev.drover.model.internal.Records;
import dev.drover.platform.members.WorkerReport;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReachSummaryTest {
  private static final WorkerReach OPEN =
      new WorkerReach(
          WorkerReach.OPEN,
          List.of(),
          List.of(),
          false,
          null,
          List.of(),
          List.of(),
          null,
          null,
          null,
          null,
          false);

  private static List<String> of(String sandbox, WorkerReach reach) {
    return ReachSummary.of(
        new WorkerReport.WorkerSetup(0, List.of(sandbox), List.of(), Map.of(), reach, true));
  }

  @Test
  void withNoSandboxAnAgentReachesEverything() {
    assertThat(String.join("\n", of("host", OPEN)))
        .contains(
            "Files: all that",
            "its Kafka and the gateway",
            "any key in the files",
            "any amount of memory");
  }

  @Test
  void aSandboxAloneHidesNeitherTheNetworkNorItsOwnKeys() {
    assertThat(String.join("\n", of("bubblewrap", OPEN)))
        .contains(
            "Files: its own workspace", "its Kafka and the gateway", "can read its own API keys");
    assertThat(of("bubblewrap", Records.with(OPEN, "network", WorkerReach.NONE)))
        .contains("Network: nothing, not even a model's provider.");
  }

  @Test
  void aProxyIsToldWithItsHostsAndEachAgentsKeys() {
    AgentReach bot =
        new AgentReach("bot", List.of("llm.example.com"), List.of("BOT_KEY"), List.of("OTHER"));
    WorkerReach reach =
        new WorkerReach(
            WorkerReach.PROXY,
            List.of("a.io"),
            List.of(),
            false,
            "proxy.corp:3128",
            List.of("/opt/sdk"),
            List.of(bot),
            3L << 29,
            100,
            20L << 30,
            null,
            true);

    assertThat(String.join("\n", of("bubblewrap", reach)))
        .contains(
            "It can also read /opt/sdk.",
            "and a.io. Any other host is refused.",
            "proxy.corp:3128",
            "Agent bot: reaches llm.example.com; cannot read BOT_KEY; can read OTHER.",
            "Limits: 1.5 GiB of memory, 100 processes, 20 GiB of disk for each session.",
            "Incomplete:");
  }

  @Test
  void nothingIsClaimedOfAnEarlierWorker() {
    assertThat(of("bubblewrap", null)).isEmpty();
  }
}
