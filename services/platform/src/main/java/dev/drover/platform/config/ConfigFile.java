package dev.drover.platform.config;

import dev.drover.model.usage.Prices;
import dev.drover.platform.kafka.KafkaSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** Reads drover.yaml. {@link ConfigKeys} declares its keys and their defaults. */
public final class ConfigFile {
  private static final Pattern TOPIC_NAME = Pattern.compile("[A-Za-z0-9._-]{1,100}");

  private ConfigFile() {}

  /** {@code variables} fill each {@code ${NAME}}. Relative paths start at the file's directory. */
  public static Config read(Path file, Map<String, String> variables) {
    return parse(TextFile.read(file), file, variables);
  }

  static Config parse(String yaml, Path file, Map<String, String> variables) {
    YamlSource source = new YamlSource(file, variables);
    YamlSection root = source.parse(yaml).section();
    YamlSection gateway = root.section("gateway");
    YamlSection worker = root.section("worker");
    YamlSection blobs = root.section("blobs");
    // These name secrets, so they are read before the source is asked for the secrets' variables.
    AccessSettings access = AccessSettings.of(root, gateway);
    TracingSettings tracing = root.get("tracing").map(TracingSettings::of).orElse(null);
    return new Config(
        root.entries("agents").entrySet().stream()
            .map(entry -> AgentConfig.of(entry.getKey(), entry.getValue(), source.directory()))
            .toList(),
        root.list("plugins", YamlValue::path),
        gateway.value("host").text(),
        gateway.value("port").number(0, 65_535),
        gateway.value("heartbeat").duration(),
        worker.get("id").map(YamlValue::text).orElse(null),
        worker.value("slots").count(),
        worker.texts("labels"),
        worker.value("drainTimeout").duration(),
        StorageKeys.workspaces(root),
        blobs.get("directory").map(YamlValue::path).orElse(null),
        StorageKeys.s3(blobs),
        StorageKeys.retention(root),
        kafka(root.section("kafka")),
        IdleTimeouts.of(root.section("sessions")),
        Limits.of(root.section("limits")),
        SetupSettings.of(root, worker, source.directory()),
        source.secretVariables(),
        prices(root.entries("prices")),
        gateway.get("publicUrl").map(YamlValue::httpUrl).orElse(null),
        access,
        tracing,
        root.section("pullRequests").value("pollInterval").duration());
  }

  private static KafkaSettings kafka(YamlSection kafka) {
    return new KafkaSettings(
        kafka.get("bootstrap").map(YamlValue::text).orElse(KafkaSettings.DEFAULT.bootstrap()),
        kafka.value("prefix").matching(TOPIC_NAME, "letters, digits, '.', '_' and '-'"),
        kafka.value("partitions").count(),
        kafka.get("replicas").map(YamlValue::count).orElse(null),
        kafkaProperties(kafka));
  }

  private static Map<String, String> kafkaProperties(YamlSection kafka) {
    Map<String, String> properties = new HashMap<>();
    kafka
        .entries("properties")
        .forEach(
            (name, value) ->
                properties.put(
                    name,
                    KafkaSettings.isSecret(name) && !value.text().isBlank()
                        ? value.secret()
                        : value.text()));
    return properties;
  }

  private static Prices prices(Map<String, YamlValue> models) {
    Map<String, Prices.Price> prices = new HashMap<>();
    models.forEach(
        (model, value) -> {
          YamlSection price = value.section();
          ToDoubleFunction<String> required =
              key ->
                  price
                      .get(key)
                      .orElseThrow(() -> value.mustBe("given the prices 'input' and 'output'"))
                      .amount();
          double input = required.applyAsDouble("input");
          prices.put(
              model,
              new Prices.Price(
                  input,
                  price.get("cached").map(YamlValue::amount).orElse(input),
                  price.get("cacheWrite").map(YamlValue::amount).orElse(input),
                  required.applyAsDouble("output")));
        });
    return new Prices(prices);
  }
}
