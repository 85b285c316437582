package dev.drover.platform.config;

import dev.drover.model.usage.Prices;
import dev.drover.platform.kafka.KafkaSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** The keys of drover.yaml, and their defaults. */
public final class ConfigFile {
  private static final Pattern TOPIC_NAME = Pattern.compile("[A-Za-z0-9._-]{1,100}");

  private ConfigFile() {}

  /** {@code variables} fill each {@code ${NAME}}. Relative paths start at the file's directory. */
  public static Config read(Path file, Map<String, String> variables) {
    return parse(TextFile.read(file), file, variables);
  }

  static Config parse(String yaml, Path file, Map<String, String> variables) {
    YamlSource source = new YamlSource(file, variables);
    YamlSection root =
        source
            .parse(yaml)
            .section(
                "agents",
                "plugins",
                "gateway",
                "worker",
                "workspaces",
                "blobs",
                "kafka",
                "sessions",
                "retention",
                "limits",
                "registry",
                "onboarding",
                "discovery",
                "sandbox",
                "browser",
                "prices",
                "oidc",
                "pullRequests",
                "tracing");
    YamlSection gateway =
        root.section(
            "gateway",
            "host",
            "port",
            "heartbeat",
            "publicUrl",
            "allowedOrigins",
            "allowedHosts",
            "tls");
    YamlSection worker =
        root.section("worker", "id", "slots", "labels", "drainTimeout", "gatewayUrl");
    YamlSection blobs = root.section("blobs", "directory", "s3");
    // These name secrets, so they are read before the source is asked for the secrets' variables.
    AccessSettings access = AccessSettings.of(root, gateway);
    TracingSettings tracing = root.get("tracing").map(TracingSettings::of).orElse(null);
    return new Config(
        root.entries("agents").entrySet().stream()
            .map(entry -> AgentConfig.of(entry.getKey(), entry.getValue(), source.directory()))
            .toList(),
        root.list("plugins", YamlValue::path),
        gateway.get("host").map(YamlValue::text).orElse("127.0.0.1"),
        gateway.get("port").map(port -> port.number(0, 65_535)).orElse(Config.USUAL_PORT),
        gateway.get("heartbeat").map(YamlValue::duration).orElse(Duration.ofSeconds(15)),
        worker.get("id").map(YamlValue::text).orElse(null),
        worker.get("slots").map(YamlValue::count).orElse(500),
        worker.texts("labels"),
        worker.get("drainTimeout").map(YamlValue::duration).orElse(Duration.ofMinutes(5)),
        StorageKeys.workspaces(root),
        blobs.get("directory").map(YamlValue::path).orElse(null),
        StorageKeys.s3(blobs),
        StorageKeys.retention(root),
        kafka(root.section("kafka", "bootstrap", "prefix", "partitions", "replicas", "properties")),
        IdleTimeouts.of(root.section("sessions", "idleTimeout", "jobTimeout")),
        limits(
            root.section(
                "limits",
                "prompt",
                "upload",
                "uploadsPerDay",
                "agentMessage",
                "queuedPrompts",
                "queuedBytes",
                "subscriptions",
                "requestsPerMinute",
                "sessionsPerUser",
                "freeDisk",
                "delegationDepth",
                "children",
                "sessionOutput",
                "sessionMemory",
                "sessionProcesses",
                "sessionDisk",
                "cgroup")),
        SetupSettings.of(root, worker, source.directory()),
        source.secretVariables(),
        prices(root.entries("prices")),
        gateway.get("publicUrl").map(YamlValue::httpUrl).orElse(null),
        access,
        tracing,
        root.section("pullRequests", "pollInterval")
            .get("pollInterval")
            .map(YamlValue::duration)
            .orElse(Duration.ofSeconds(30)));
  }

  private static KafkaSettings kafka(YamlSection kafka) {
    KafkaSettings defaults = KafkaSettings.DEFAULT;
    return new KafkaSettings(
        kafka.get("bootstrap").map(YamlValue::text).orElse(defaults.bootstrap()),
        kafka
            .get("prefix")
            .map(prefix -> prefix.matching(TOPIC_NAME, "letters, digits, '.', '_' and '-'"))
            .orElse(defaults.prefix()),
        kafka.get("partitions").map(YamlValue::count).orElse(defaults.partitions()),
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
                    name.matches(".*(jaas\\.config|password|secret|\\.key)")
                            && !value.text().isBlank()
                        ? value.secret()
                        : value.text()));
    return properties;
  }

  private static Limits limits(YamlSection limits) {
    Limits defaults = Limits.DEFAULT;
    return new Limits(
        limits.get("prompt").map(YamlValue::bytes).orElse(defaults.promptBytes()),
        limits.get("upload").map(YamlValue::bytes).orElse(defaults.uploadBytes()),
        limits.get("uploadsPerDay").map(YamlValue::manyBytes).orElse(defaults.uploadBytesPerDay()),
        limits.get("agentMessage").map(YamlValue::bytes).orElse(defaults.agentMessageBytes()),
        limits.get("queuedPrompts").map(YamlValue::count).orElse(defaults.queuedPrompts()),
        limits.get("queuedBytes").map(YamlValue::bytes).orElse(defaults.queuedBytes()),
        limits.get("subscriptions").map(YamlValue::count).orElse(defaults.subscriptions()),
        limits.get("requestsPerMinute").map(YamlValue::count).orElse(defaults.requestsPerMinute()),
        limits.get("sessionsPerUser").map(YamlValue::count).orElse(defaults.sessionsPerUser()),
        limits.get("freeDisk").map(YamlValue::bytes).orElse(defaults.freeDiskBytes()),
        limits.get("delegationDepth").map(YamlValue::count).orElse(defaults.delegationDepth()),
        limits.get("children").map(YamlValue::count).orElse(defaults.children()),
        limits.get("sessionOutput").map(YamlValue::manyBytes).orElse(null),
        SessionLimits.of(limits));
  }

  private static Prices prices(Map<String, YamlValue> models) {
    Map<String, Prices.Price> prices = new HashMap<>();
    models.forEach(
        (model, value) -> {
          YamlSection price = value.section("input", "cached", "cacheWrite", "output");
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
