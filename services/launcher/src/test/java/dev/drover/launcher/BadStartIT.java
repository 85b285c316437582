package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that cannot start says why in one sentence. */
@Tag("slow")
class BadStartIT {
  @AutoClose private Machine machine;

  @BeforeEach
  void create(@TempDir Path directory) {
    machine = new Machine(directory);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      agents: [                                  | drover.yaml, line 1: This is not valid YAML
      agent: {}                                  | line 1: Unknown key 'agent'. Did you mean 'agents'?
      agents: {bot: {protocol: lines}}           | The agent 'bot' needs a 'command'
      agents: {bot: {command: cat}}              | The agent 'bot' needs a 'protocol'
      agents: {Bot: {protocol: lines, command: cat}} | is not valid: its id must be lower-case
      agents: {b: {protocol: acp, command: x, features: [turns, steer]}} | line 1) is not valid: it declares the feature 'steer'
      plugins: [.]                               | is a directory. Name a jar.
      agents: {docs: {type: codx}} | Did you mean 'codex'?
      """)
  void aMistakeInTheFile(String yaml, String sentence) {
    assertThat(machine.configure(yaml).drover("serve").refusal(1)).contains(sentence);
  }

  @Test
  void aBackgroundStartRepeatsTheServersSentence() {
    assertThat(machine.configure("agent: {}").drover("up").refusal(1))
        .contains("Unknown key 'agent'");
  }

  @Test
  void aUsersTokenWithNoUrlStartsNoServer() {
    machine.set("DROVER_TOKEN", "drv_" + "a".repeat(24) + "_" + "b".repeat(64));

    assertThat(machine.drover("run", "echo", "hi").refusal(1)).contains("Set DROVER_URL");
  }

  @Test
  void aTakenPort() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = "--port=" + taken.getLocalPort();
      assertThat(machine.drover("serve", port).refusal(1))
          .contains(taken.getLocalPort() + " is in use", "--port");
      assertThat(machine.drover("broker", port).refusal(1))
          .contains(taken.getLocalPort() + " is in use");
    }
  }

  @Test
  void aBrokerThatIsNotThere() throws IOException {
    int port;
    try (ServerSocket released = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = released.getLocalPort();
    }
    assertThat(machine.drover("worker", "--kafka=127.0.0.1:" + port).refusal(1))
        .contains("Cannot reach Kafka at 127.0.0.1:" + port);
    assertThat(machine.drover("discovery").refusal(2)).contains("--kafka");
    assertThat(machine.drover("gateway", "--kafka=127.0.0.1:" + port).refusal(2))
        .contains("DROVER_TOKEN");
  }
}
