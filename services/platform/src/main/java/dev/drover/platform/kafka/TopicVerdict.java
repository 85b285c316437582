package dev.drover.platform.kafka;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.kafka.TopicFinding.Severity;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Whether a service may go on with its topics, and what it tells the operator.
 *
 * @param neededNow the topics without which it cannot go on. Others may be missing for now.
 */
record TopicVerdict(
    List<TopicFinding> findings, Collection<String> neededNow, KafkaSettings settings) {

  /** It lists the warnings too, so that the administrator is asked only once. */
  Optional<DroverException> refusal() {
    List<TopicFinding> fatal = findings.stream().filter(this::isFatal).toList();
    if (fatal.isEmpty()) {
      return Optional.empty();
    }
    List<String> lines = new ArrayList<>();
    fatal.forEach(finding -> lines.add("✗ " + finding.sentence()));
    findings.stream()
        .filter(finding -> !isFatal(finding))
        .forEach(finding -> lines.add("- " + finding.sentence()));
    boolean onlyMissing = fatal.stream().allMatch(each -> each.severity() == Severity.MISSING);
    return Optional.of(
        (onlyMissing ? ErrorCode.TOPIC_MISSING : ErrorCode.TOPIC_MISCONFIGURED)
            .exception(text("Drover cannot use its topics at %s.", lines)));
  }

  Optional<String> warning() {
    return findings.isEmpty()
        ? Optional.empty()
        : Optional.of(
            text(
                "Drover can run on its topics at %s, but they should be corrected.",
                findings.stream().map(finding -> "- " + finding.sentence()).toList()));
  }

  private boolean isFatal(TopicFinding finding) {
    return finding.severity() == Severity.UNSAFE
        || (finding.severity() == Severity.MISSING && neededNow.contains(finding.topic().name()));
  }

  /** Every line after the first is indented, by which a log's reader knows where the text ends. */
  private String text(String headline, List<String> sentences) {
    List<String> lines = new ArrayList<>(List.of(headline.formatted(settings.bootstrap())));
    lines.addAll(sentences);
    List<String> commands = TopicCommands.fixing(findings, settings);
    if (!commands.isEmpty()) {
      lines.add(TopicCommands.INTRODUCTION);
      commands.forEach(command -> lines.add("  " + command));
    }
    return String.join("\n  ", lines);
  }
}
