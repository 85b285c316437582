package dev.drover.launcher.kafka;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Runs in a broker, and refuses topics as the provider does whose name begins their prefix. */
public final class ProvidersPolicy implements CreateTopicPolicy {
  static final Set<String> SERVERLESS_CONFIGS =
      Set.of(
          "cleanup.policy",
          "compression.type",
          "max.message.bytes",
          "message.timestamp.difference.max.ms",
          "message.timestamp.type",
          "retention.bytes",
          "retention.ms");

  @Override
  public void validate(RequestMetadata request) {
    Map<String, String> configs = request.configs();
    boolean allowed =
        switch (request.topic().substring(0, request.topic().indexOf('.'))) {
          case "serverless" -> SERVERLESS_CONFIGS.containsAll(configs.keySet());
          case "company" ->
              configs.containsKey("min.insync.replicas")
                  && Long.parseLong(configs.getOrDefault("segment.bytes", "52428800")) >= 52428800;
          case "capped" -> !"-1".equals(configs.get("retention.ms"));
          default -> true;
        };
    if (!allowed) {
      throw new PolicyViolationException("That is against our policy.");
    }
  }

  @Override
  public void configure(Map<String, ?> configs) {}

  @Override
  public void close() {}
}
