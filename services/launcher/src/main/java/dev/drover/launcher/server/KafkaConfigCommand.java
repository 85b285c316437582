package dev.drover.launcher.server;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.kafka.KafkaSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints what another Kafka client needs to read Drover's topics. */
@Command(
    name = "kafka-config",
    description = {
      "Print the settings with which kcat or another Kafka client reads Drover's topics.",
      "They include Kafka's password, if it has one. For example:",
      "  kcat -F <(drover kafka-config) -C -t drover.events"
    })
public final class KafkaConfigCommand implements Callable<Integer> {
  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private KafkaOption kafka = new KafkaOption();

  @Option(
      names = "--java",
      description = "Print them for a Java client, such as kafka-console-consumer.sh.")
  private boolean java;

  @Override
  public Integer call() throws IOException {
    KafkaSettings settings =
        kafka
            .orEmbedded(server)
            .orElseThrow(
                () ->
                    ErrorCode.KAFKA_UNREACHABLE.exception(
                        "No Kafka is set, and no server runs here. Start one with 'drover up', or pass --kafka HOST:PORT or --config FILE."));
    Map<String, String> properties = new HashMap<>(settings.properties());
    properties.put("bootstrap.servers", settings.bootstrap());
    String comment = " The sessions' logs are in the topic " + settings.topics().events();
    if (java) {
      Properties file = new Properties();
      file.putAll(properties);
      file.store(System.out, comment);
      return 0;
    }
    KcatSettings kcat = KcatSettings.from(properties);
    kcat.missing().forEach(System.err::println);
    System.out.println("#" + comment);
    kcat.properties().forEach((name, value) -> System.out.println(name + "=" + value));
    return 0;
  }
}
