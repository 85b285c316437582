package dev.drover.launcher.kafka;

import dev.drover.model.Text;
import dev.drover.platform.kafka.TopicCommands;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@code doctor --kafka} found, in sentences.
 *
 * @param problems what would keep a service from starting, or a feature from working
 * @param commands those of Kafka's tools that fix the topics
 */
public record KafkaReport(
    List<String> passed, List<String> warnings, List<String> problems, List<String> commands) {

  String text() {
    List<String> lines = new ArrayList<>();
    passed.forEach(sentence -> lines.add("✓ " + sentence));
    warnings.forEach(sentence -> lines.add("- " + sentence));
    problems.forEach(sentence -> lines.add("✗ " + sentence));
    if (!commands.isEmpty()) {
      lines.add("\n" + TopicCommands.INTRODUCTION);
      commands.forEach(command -> lines.add("  " + command));
    }
    return Text.printable(String.join("\n", lines));
  }
}
