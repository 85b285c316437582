package dev.drover.launcher.rig;

import dev.drover.model.Ids;
import dev.drover.platform.secrets.Keyring;
import java.nio.file.Path;

/**
 * All three services on an open broker, and one more gateway, which can be killed while agents go
 * on. The machine's clients use that one. The agent {@code scripted} is {@code mock-claude.mjs}.
 */
public final class TwoGateways implements AutoCloseable {
  public static final Path RESOURCES =
      Machine.CHECKOUT.resolve("services/launcher/src/test/resources");

  public final Machine machine;
  public final Server steady;
  public final String eventsTopic;
  private Server edge;

  public TwoGateways(Path directory, Kafka.Broker broker) {
    String prefix = "t" + Ids.random();
    eventsTopic = prefix + ".events";
    Path config =
        Machine.write(
            directory.resolve("drover.yaml"),
            """
            kafka: {prefix: %s, partitions: 2}
            blobs: {directory: blobs}
            agents:
              scripted: {type: claude, command: [node, '%s'], env: {ANTHROPIC_API_KEY: dummy-key}}
              count: {protocol: lines, command: [sh, -c, 'i=0; while :; do i=$((i+1)); echo $i; sleep 0.02; done']}
            prices:
              mock-*: {input: 1, output: 10}
            """
                .formatted(prefix, RESOURCES.resolve("mock-claude.mjs")));
    machine =
        new Machine(directory)
            .set("DROVER_TOKEN", Ids.random())
            .set("DROVER_KEYSET", Keyring.NONE.withNewKey().export())
            .set("DROVER_KAFKA", broker.bootstrap())
            .set("DROVER_CONFIG", config.toString());
    Program gateway = machine.drover("gateway", "--data=" + machine.home.resolve("edge"));
    steady = machine.serve();
    edge = machine.connect(gateway);
    machine.set("DROVER_URL", edge.url.toString());
    edge.agent("scripted", agent -> agent.ready());
  }

  public Server edge() {
    return edge;
  }

  public void kill() {
    edge.process.kill();
  }

  /** At the same address. */
  public void restart() {
    edge =
        machine.serve(
            "gateway", "--data=" + machine.home.resolve("edge"), "--port=" + edge.url.getPort());
  }

  @Override
  public void close() {
    machine.close();
  }
}
