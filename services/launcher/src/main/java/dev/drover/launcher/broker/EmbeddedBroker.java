package dev.drover.launcher.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/** One KRaft node that is both broker and controller, on loopback only. */
public final class EmbeddedBroker implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";
  private static final String CONTROLLER = "CONTROLLER";
  private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule";
  private static final int NODE = 1;

  private final KafkaNode node;
  private final int port;
  private final Map<String, String> clientProperties;

  private EmbeddedBroker(Path directory, int requestedPort, @Nullable String password) {
    if (requestedPort != 0 && !FreePorts.isFree(requestedPort)) {
      throw ErrorCode.PORT_IN_USE.exception(
          "The port %s:%d is in use. Stop what uses it, or pass another %s."
              .formatted(LOOPBACK, requestedPort, password == null ? "--port" : "--broker-port"));
    }
    List<Integer> free = FreePorts.free(2);
    port = requestedPort != 0 ? requestedPort : free.get(0);
    int controllerPort = free.get(free.get(1) == port ? 0 : 1);
    Path logs = directory.resolve("log");
    Map<String, Object> config = sizedForOneMachine();
    config.put("log.dirs", logs.toString());
    config.putAll(listeners(port, controllerPort, password));
    clientProperties = password == null ? Map.of() : credentials(password);
    try {
      format(logs);
      node = new KafkaNode(config);
      node.start();
    } catch (Exception e) {
      throw ErrorCode.BROKER_FAILED.exception(
          "The embedded Kafka broker cannot start from %s: %s. Check that directory and its free space."
              .formatted(logs, Text.oneLine(String.valueOf(e.getMessage()), 300)),
          e);
    }
  }

  /**
   * Behind a password. Port 0 picks a free one, and a password for this run. A fixed port keeps its
   * password too, so that another client's saved settings go on working.
   */
  public static EmbeddedBroker startPrivate(Path directory, int port) {
    Supplier<String> madeUp = () -> Ids.random() + Ids.random();
    String password =
        port == 0 ? madeUp.get() : Disk.readOrCreate(directory.resolve("password"), madeUp);
    EmbeddedBroker broker = new EmbeddedBroker(directory, port, password);
    UnusedTimers.stop();
    return broker;
  }

  /** With no password. Port 0 picks a free one. */
  public static EmbeddedBroker startOpen(Path directory, int port) {
    return new EmbeddedBroker(directory, port, null);
  }

  public String bootstrap() {
    return LOOPBACK + ":" + port;
  }

  public Map<String, String> clientProperties() {
    return clientProperties;
  }

  @Override
  public void close() {
    node.stop();
  }

  private static void format(Path logs) throws Exception {
    if (!Files.exists(logs.resolve("meta.properties"))) {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setNodeId(NODE)
          .setClusterId(Uuid.randomUuid().toString())
          .setControllerListenerName(CONTROLLER)
          .setMetadataLogDirectory(logs.toString())
          .addDirectory(logs.toString())
          .run();
    }
  }

  private static Map<String, Object> listeners(
      int port, int controllerPort, @Nullable String password) {
    String protocol = password == null ? "PLAINTEXT" : "SASL_PLAINTEXT";
    Map<String, Object> config = new HashMap<>();
    config.put("node.id", NODE);
    config.put("process.roles", "broker,controller");
    config.put(
        "listeners",
        "CLIENT://%1$s:%2$d,CONTROLLER://%1$s:%3$d".formatted(LOOPBACK, port, controllerPort));
    config.put("listener.security.protocol.map", "CLIENT:%1$s,CONTROLLER:%1$s".formatted(protocol));
    config.put("inter.broker.listener.name", "CLIENT");
    config.put("controller.listener.names", CONTROLLER);
    config.put("controller.quorum.voters", NODE + "@" + LOOPBACK + ":" + controllerPort);
    if (password != null) {
      String server = "%s user_drover=\"%s\";".formatted(login(password), password);
      config.put("sasl.enabled.mechanisms", "PLAIN");
      config.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
      config.put("sasl.mechanism.controller.protocol", "PLAIN");
      config.put("listener.name.client.plain.sasl.jaas.config", server);
      config.put("listener.name.controller.plain.sasl.jaas.config", server);
    }
    return config;
  }

  private static Map<String, String> credentials(String password) {
    return Map.of(
        "security.protocol", "SASL_PLAINTEXT",
        "sasl.mechanism", "PLAIN",
        "sasl.jaas.config", login(password) + ";");
  }

  private static String login(String password) {
    return "%s required username=\"drover\" password=\"%s\"".formatted(LOGIN, password);
  }

  private static Map<String, Object> sizedForOneMachine() {
    Map<String, Object> config = new HashMap<>();
    config.put("auto.create.topics.enable", false);
    config.put("num.network.threads", 2);
    config.put("num.io.threads", 4);
    config.put("background.threads", 2);
    config.put("group.coordinator.threads", 1);
    config.put("log.cleaner.dedupe.buffer.size", 4L << 20);
    config.put("log.index.size.max.bytes", 1 << 20);
    // After a kill, the open segment of each partition is read through before the broker serves.
    config.put("log.segment.bytes", 128 << 20);
    // A download through a port passes through a topic, and stays on the disk until the next check.
    config.put("log.retention.check.interval.ms", 15_000);
    config.put("offsets.topic.num.partitions", 1);
    config.put("offsets.topic.replication.factor", (short) 1);
    config.put("transaction.state.log.replication.factor", (short) 1);
    config.put("transaction.state.log.min.isr", 1);
    // Its marker records only show that a quorum of several is alive, and each would sync the disk.
    config.put("metadata.max.idle.interval.ms", 0);
    // Each checkpoint syncs the disk, and a lone replica's high watermark is its log's end.
    config.put("replica.high.watermark.checkpoint.interval.ms", 600_000L);
    config.put("socket.send.buffer.bytes", -1);
    config.put("socket.receive.buffer.bytes", -1);
    config.put("metric.reporters", "");
    return config;
  }
}
