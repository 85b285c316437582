package dev.drover.launcher.rig;

import dev.drover.model.Ids;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/**
 * Gives tests one real broker: of the version that {@code .ci/kafka} asks for, or else in a
 * container where Docker runs, or else the embedded one.
 */
public final class Kafka implements ParameterResolver {
  /** A running broker, which JUnit closes after the last test. */
  public record Broker(String bootstrap, AutoCloseable process) implements AutoCloseable {
    @Override
    public void close() throws Exception {
      process.close();
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Broker.class;
  }

  @Override
  public Broker resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(Broker.class, type -> start(), Broker.class);
  }

  private static Broker start() {
    Machine machine = new Machine(Path.of("target", "brokers", Ids.random()).toAbsolutePath());
    if (KafkaProcess.OTHER_JARS != null) {
      return new Broker(new KafkaProcess(machine, "PLAINTEXT", "").client, machine);
    }
    if (DockerClientFactory.instance().isDockerAvailable()) {
      KafkaContainer container = new KafkaContainer("apache/kafka:4.1.0");
      container.start();
      return new Broker(container.getBootstrapServers(), container);
    }
    return new Broker(
        machine.drover("broker", "--port=0").awaitPrinted("ready at (\\S+)\n"), machine);
  }
}
