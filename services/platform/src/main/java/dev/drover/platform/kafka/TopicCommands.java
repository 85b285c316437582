package dev.drover.platform.kafka;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.drover.platform.kafka.TopicFinding.Remedy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes the commands of Kafka's own tools with which an administrator makes or corrects topics.
 */
public final class TopicCommands {
  public static final String INTRODUCTION =
      "An administrator can run these commands. If Kafka refuses a setting, 'drover topics --basic' prints fewer.";

  private TopicCommands() {}

  /** The arguments of {@code kafka-topics.sh} that make the topic. */
  public static String createArguments(TopicSpec topic) {
    return "--create --if-not-exists --topic %s --partitions %d --replication-factor %d"
            .formatted(topic.name(), topic.partitions(), topic.replicas())
        + topic.configs().entrySet().stream()
            .map(config -> " --config " + config.getKey() + "=" + config.getValue())
            .collect(joining());
  }

  /** Lines for a shell, which together fix all the findings that a command can fix. */
  public static List<String> fixing(List<TopicFinding> findings, KafkaSettings settings) {
    String bootstrap = settings.bootstrap();
    String connection =
        " --bootstrap-server "
            + (bootstrap.matches("[\\w.,:/-]+")
                ? bootstrap
                : "'" + bootstrap.replace("'", "") + "'")
            + (settings.properties().containsKey("security.protocol")
                ? " --command-config admin.properties "
                : " ");
    List<String> lines = new ArrayList<>();
    findings.stream()
        .collect(groupingBy(TopicFinding::topic, LinkedHashMap::new, toList()))
        .forEach((topic, its) -> lines.addAll(fixing(topic, its, connection)));
    return lines;
  }

  private static List<String> fixing(
      TopicSpec topic, List<TopicFinding> findings, String connection) {
    String tool = "kafka-topics.sh" + connection;
    List<Remedy> remedies = findings.stream().map(TopicFinding::remedy).toList();
    if (remedies.contains(Remedy.RECREATE)) {
      return List.of(
          "# Kafka cannot remove partitions. This deletes all that %s holds."
              .formatted(topic.name()),
          tool + "--delete --topic " + topic.name(),
          tool + createArguments(topic));
    }
    if (remedies.contains(Remedy.CREATE)) {
      return List.of(tool + createArguments(topic));
    }
    List<String> lines = new ArrayList<>();
    if (remedies.contains(Remedy.ADD_PARTITIONS)) {
      lines.add(
          tool + "--alter --topic %s --partitions %d".formatted(topic.name(), topic.partitions()));
    }
    Map<String, String> configs = new TreeMap<>();
    findings.forEach(finding -> configs.putAll(finding.configs()));
    if (!configs.isEmpty()) {
      lines.add(
          "kafka-configs.sh%s--alter --entity-type topics --entity-name %s --add-config '%s'"
              .formatted(
                  connection,
                  topic.name(),
                  configs.entrySet().stream()
                      .map(TopicCommands::assignment)
                      .collect(joining(","))));
    }
    return List.copyOf(lines);
  }

  /** The tool splits at commas, except within brackets. */
  private static String assignment(Map.Entry<String, String> config) {
    String value = config.getValue();
    return config.getKey() + "=" + (value.contains(",") ? "[" + value + "]" : value);
  }
}
