package dev.drover.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.platform.kafka.TopicFinding.Severity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TopicRulesTest {
  private static final Topics TOPICS = new Topics("d");
  private static final KafkaSettings SETTINGS =
      KafkaSettings.DEFAULT.at("k:9092", Map.of("security.protocol", "SSL"));

  /** What a topic has from a broker that nobody has configured. */
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("cleanup.policy", "delete"),
          Map.entry("retention.ms", "604800000"),
          Map.entry("retention.bytes", "-1"),
          Map.entry("max.message.bytes", "1048588"),
          Map.entry("delete.retention.ms", "86400000"),
          Map.entry("min.compaction.lag.ms", "0"),
          Map.entry("max.compaction.lag.ms", "9223372036854775807"),
          Map.entry("flush.messages", "9223372036854775807"));

  static Stream<String> everyTopic() {
    return Stream.concat(TOPICS.shared().stream(), Stream.of(TOPICS.inbox("w")));
  }

  @ParameterizedTest
  @MethodSource("everyTopic")
  void aTopicThatDroverMadeHasNoFaultAndOneWithBasicSettingsIsSafe(String name) {
    for (int replicas = 1; replicas <= 3; replicas++) {
      TopicSpec spec = TopicSpec.of(name, TOPICS, 8, replicas);
      assertThat(judge(spec, spec.partitions(), spec.configs())).isEmpty();
      assertThat(judge(spec, spec.partitions(), spec.basic().configs()))
          .noneMatch(finding -> finding.severity() == Severity.UNSAFE);
    }
  }

  @ParameterizedTest
  @MethodSource("everyTopic")
  void aProvidersDefaultsAreUnsafeForAllButChannelsAndWhatIsPrintedCorrectsThem(String name) {
    TopicSpec spec = spec(name);
    assertThat(worstOf(judge(spec, 6, Map.of())))
        .isEqualTo(name.equals("d.channels") ? "UNWISE" : "UNSAFE");

    Map<String, String> altered = new HashMap<>();
    judge(spec, spec.partitions(), Map.of()).forEach(each -> altered.putAll(each.configs()));
    assertThat(judge(spec, spec.partitions(), altered)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          events   | cleanup.policy=compact                                     | UNSAFE
          events   | cleanup.policy=compact,delete                              | UNSAFE
          events   | retention.bytes=268435456000                               | UNSAFE
          events   | retention.ms=9223372036854775807                           | fine
          events   | cleanup.policy=none retention.ms=1000                      | fine
          events   | max.message.bytes=1000012                                  | UNSAFE
          events   | max.message.bytes=1048576                                  | fine
          events   | message.timestamp.type=LogAppendTime                       | UNWISE
          events   | message.timestamp.before.max.ms=3600000                    | UNWISE
          events   | unclean.leader.election.enable=true                        | UNWISE
          events   | min.insync.replicas=1                                      | UNWISE
          events   | min.insync.replicas=3                                      | UNWISE
          audit    | retention.ms=31536000000                                   | UNSAFE
          settings | cleanup.policy=compact,delete                              | UNSAFE
          settings | cleanup.policy=delete,compact retention.ms=-1              | fine
          settings | cleanup.policy=delete retention.ms=-1                      | UNWISE
          settings | cleanup.policy=delete retention.ms=-1 retention.bytes=1000 | UNSAFE
          settings | retention.ms=1000                                          | fine
          settings | delete.retention.ms=0                                      | UNWISE
          settings | max.message.bytes=100000                                   | UNSAFE
          history  | min.compaction.lag.ms=0                                    | UNWISE
          members  | message.timestamp.type=LogAppendTime                       | fine
          members  | cleanup.policy=delete                                      | UNWISE
          inbox.w  | cleanup.policy=compact                                     | UNWISE
          inbox.w  | retention.ms=1000                                          | UNWISE
          inbox.w  | retention.ms=86400000                                      | fine
          replies  | retention.ms=-1                                            | UNWISE
          """)
  void oneDifferenceFromTheSpec(String topic, String changes, String expected) {
    TopicSpec spec = spec("d." + topic);
    Map<String, String> configs = new HashMap<>(spec.configs());
    Stream.of(changes.split(" ", -1))
        .map(change -> change.split("=", 2))
        .forEach(change -> configs.put(change[0], change[1]));

    assertThat(worstOf(judge(spec, spec.partitions(), configs))).isEqualTo(expected);
  }

  @Test
  void theLastReleasesTopicsStartOnABrokerWithASmallMessageLimit() {
    Map<String, String> configs =
        Map.of("cleanup.policy", "compact", "max.message.bytes", "1000012");
    TopicState state = new TopicState(1, 3, configs, Set.of("max.message.bytes"));

    assertThat(worstOf(TopicRules.judge(spec("d.settings"), state, TOPICS))).isEqualTo("UNWISE");
  }

  @Test
  void partitionsAreJudgedEvenWhereTheSettingsAreHidden() {
    TopicState state = new TopicState(6, 3, Map.of(), Set.of());

    assertThat(TopicRules.judge(spec("d.settings"), state, TOPICS))
        .singleElement()
        .satisfies(finding -> assertThat(finding.sentence()).contains("6 partitions"));
  }

  @Test
  void endingCompactionAlsoLiftsTheRetentionInOneCommand() {
    TopicSpec events = spec("d.events");
    TopicSpec members = spec("d.members");
    List<TopicFinding> findings =
        Stream.concat(
                judge(events, 8, Map.of("cleanup.policy", "compact")).stream(),
                judge(members, 1, Map.of()).stream())
            .toList();

    String alter =
        "kafka-configs.sh --bootstrap-server k:9092 --command-config admin.properties --alter --entity-type topics --entity-name ";
    assertThat(TopicCommands.fixing(findings, SETTINGS))
        .containsExactly(
            alter
                + "d.events --add-config 'cleanup.policy=delete,retention.bytes=-1,retention.ms=-1'",
            alter + "d.members --add-config 'cleanup.policy=[compact,delete]'");
  }

  @Test
  void aMissingTopicStopsOnlyAServiceThatNeedsItNow() {
    List<TopicFinding> findings =
        List.of(
            TopicFinding.of(
                spec("d.ledger"), Severity.MISSING, "Gone.", TopicFinding.Remedy.CREATE));
    TopicVerdict later = new TopicVerdict(findings, List.of("d.events"), SETTINGS);

    assertThat(later.refusal()).isEmpty();
    assertThat(later.warning().orElseThrow()).contains("--create --if-not-exists --topic d.ledger");
    assertThat(new TopicVerdict(findings, List.of("d.ledger"), SETTINGS).refusal()).isPresent();
  }

  private static TopicSpec spec(String name) {
    return TopicSpec.of(name, TOPICS, 8, 3);
  }

  private static List<TopicFinding> judge(TopicSpec spec, int partitions, Map<String, String> own) {
    Map<String, String> configs = new HashMap<>(DEFAULTS);
    configs.putAll(own);
    return TopicRules.judge(
        spec, new TopicState(partitions, spec.replicas(), configs, Set.of()), TOPICS);
  }

  private static String worstOf(List<TopicFinding> findings) {
    return findings.stream()
        .map(TopicFinding::severity)
        .sorted()
        .map(Enum::name)
        .findFirst()
        .orElse("fine");
  }
}
