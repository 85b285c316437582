package dev.drover.platform.kafka;

import java.util.Map;

/**
 * Something that is wrong with a topic.
 *
 * @param configs what to set, if the remedy is {@link Remedy#ALTER}
 */
public record TopicFinding(
    TopicSpec topic,
    Severity severity,
    String sentence,
    Remedy remedy,
    Map<String, String> configs) {

  /** How bad it is. */
  public enum Severity {
    /** The topic is not there, and this client cannot make it. */
    MISSING,
    /** Records would be lost or never read. */
    UNSAFE,
    /** Drover works, but less well. */
    UNWISE
  }

  /** What an administrator must do. */
  public enum Remedy {
    CREATE,
    RECREATE,
    ADD_PARTITIONS,
    ALTER,
    /** No command of Kafka's topic tools does it, so the sentence says what does. */
    OTHER
  }

  static TopicFinding of(TopicSpec topic, Severity severity, String sentence, Remedy remedy) {
    return new TopicFinding(topic, severity, sentence, remedy, Map.of());
  }
}
