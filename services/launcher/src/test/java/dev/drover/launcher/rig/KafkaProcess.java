package dev.drover.launcher.rig;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.broker.FreePorts;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** A plain Apache Kafka node, with settings that a test chooses. It ends with its machine. */
public final class KafkaProcess {
  /** The directory with another version's jars, which {@code .ci/kafka} names. Usually null. */
  static final String OTHER_JARS = System.getProperty("drover.kafkaJars");

  /** The listener that speaks the protocol which was asked for. */
  public final String client;

  /** A listener that asks for no credentials. */
  public final String inside;

  public final Path logs;

  /** Blocks until it serves. Its class path has the tests' classes, for plug-ins. */
  public KafkaProcess(Machine machine, String protocol, String moreProperties) {
    List<Integer> ports = FreePorts.free(3);
    client = "127.0.0.1:" + ports.get(0);
    inside = "127.0.0.1:" + ports.get(1);
    logs = machine.home.resolve("kafka");
    String properties =
        Machine.write(
                machine.home.resolve("broker.properties"),
                """
                node.id=1
                process.roles=broker,controller
                log.dirs=%s
                listeners=CLIENT://%s,INSIDE://%s,CONTROLLER://127.0.0.1:%d
                controller.quorum.voters=1@127.0.0.1:%4$d
                listener.security.protocol.map=CLIENT:%s,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
                inter.broker.listener.name=INSIDE
                controller.listener.names=CONTROLLER
                controlled.shutdown.enable=false
                auto.create.topics.enable=false
                log.cleaner.dedupe.buffer.size=4194304
                log.index.size.max.bytes=1048576
                """
                        .formatted(logs, client, inside, ports.get(2), protocol)
                    + moreProperties)
            .toString();
    Path built = Machine.CHECKOUT.resolve("services/launcher/target");
    String classes =
        requireNonNullElse(OTHER_JARS, built.resolve("lib").toString())
            + "/*"
            + File.pathSeparator
            + built.resolve("test-classes");
    machine
        .exec(
            Machine.JAVA,
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classes,
            "kafka.tools.StorageTool",
            "format",
            "-t",
            "c2VjdXJlLWthZmthLTEyMw",
            "-c",
            properties)
        .succeeds();
    machine
        .exec(Machine.JAVA, "-XX:TieredStopAtLevel=1", "-cp", classes, "kafka.Kafka", properties)
        .awaitPrinted("(Kafka Server started)");
  }

  public Admin admin() {
    return Admin.create(Map.of("bootstrap.servers", inside));
  }
}
