package dev.drover.launcher.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.KafkaProcess;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.TokenIssuer;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.kafka.ClientRunner;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.CompactedTail;
import dev.drover.platform.kafka.CompactedTopic;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.kafka.PartitionScan;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker that behaves as a provider's does: its sign-in, its policy and its defaults. */
@Tag("slow")
class ManagedKafkaIT {
  private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearer";
  private static final String TOKEN_URL = "sasl.oauthbearer.token.endpoint.url";
  private static final String CLIENT = "sasl.oauthbearer.client.credentials.client.";

  @AutoClose private static Machine brokers;
  @AutoClose private static TokenIssuer issuer;
  @AutoClose private static Admin admin;
  private static KafkaProcess kafka;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    issuer = new TokenIssuer();
    issuer.admitClient("drover", "right-secret");
    brokers =
        new Machine(directory)
            .set(
                "JAVA_TOOL_OPTIONS",
                "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + issuer.url + "/keys");
    // Kafka 3 before 3.4 has the validator only in another package.
    String validator =
        System.getProperty("drover.kafkaJars", "").matches(".*-3\\.[0-3]\\..*")
            ? OAUTH.replace("OAuthBearer", "secured.OAuthBearer")
            : OAUTH;
    kafka =
        new KafkaProcess(
            brokers,
            "SASL_PLAINTEXT",
            """
            num.partitions=6
            create.topic.policy.class.name=%s
            sasl.enabled.mechanisms=OAUTHBEARER,AWS_MSK_IAM
            listener.name.client.aws_msk_iam.sasl.jaas.config=%s required;
            listener.name.client.oauthbearer.sasl.jaas.config=%sLoginModule required;
            listener.name.client.oauthbearer.sasl.server.callback.handler.class=%sValidatorCallbackHandler
            sasl.oauthbearer.jwks.endpoint.url=%s/keys
            sasl.oauthbearer.expected.issuer=%5$s
            sasl.oauthbearer.expected.audience=%s
            """
                .formatted(
                    ProvidersPolicy.class.getName(),
                    IamStandIn.class.getName(),
                    OAUTH,
                    validator,
                    issuer.url,
                    TokenIssuer.AUDIENCE));
    admin = kafka.admin();
  }

  @Test
  void topicsWithAProvidersDefaultsAreRefusedAndThePrintedCommandsCorrectThem() throws Exception {
    try (Cluster cluster = Cluster.connect(open("defaults"))) {
      Topics topics = cluster.topics();
      List<String> atStart = List.of(topics.events(), topics.settings(), topics.inbox("w"));
      List<String> later = List.of(topics.history(), topics.ledger(), topics.audit());
      admin
          .createTopics(
              List.of(
                  new NewTopic(topics.events(), 2, (short) 1),
                  new NewTopic(topics.settings(), 6, (short) 1),
                  new NewTopic(topics.inbox("w"), 6, (short) 1),
                  new NewTopic(topics.history(), 1, (short) 1),
                  new NewTopic(topics.ledger(), 1, (short) 1),
                  new NewTopic(topics.audit(), 1, (short) 1)))
          .all()
          .get();
      later.forEach(cluster::describe);

      String refusal = catchThrowable(() -> cluster.ensure(atStart, later)).getMessage();

      assertThat(refusal)
          .contains(
              "✗ The topic defaults.events has retention.ms=604800000",
              "✗ The topic defaults.settings has 6 partitions",
              "✗ The topic defaults.inbox.w has 6 partitions",
              "✗ The topic defaults.history has 1 partitions, and needs 2",
              "✗ The topic defaults.ledger has cleanup.policy=delete",
              "✗ The topic defaults.audit has retention.ms=604800000");
      for (String line : refusal.lines().filter(each -> each.startsWith("    kafka-")).toList()) {
        runAsKafkasTool(CommandWords.split(line.strip()));
      }
      Eventually.patiently()
          .untilAsserted(
              () -> {
                assertThat(cluster.review(atStart)).isEmpty();
                assertThat(cluster.review(later)).isEmpty();
              });
      cluster.ensure(atStart, later);
    }
  }

  @Test
  void aTopicIsMadeWithAllTheSettingsThatAPolicyAllows() throws Exception {
    try (Cluster serverless = Cluster.connect(open("serverless"));
        Cluster company = Cluster.connect(open("company"))) {
      serverless.ensure("serverless.events", "serverless.members");
      company.ensure("company.channels");

      assertThat(ownConfigs("serverless.events"))
          .containsEntry("retention.ms", "-1")
          .containsEntry("max.message.bytes", "2000000")
          .doesNotContainKeys("segment.ms", "min.insync.replicas");
      assertThat(ownConfigs("serverless.members"))
          .containsEntry("cleanup.policy", "compact,delete");
      assertThat(ownConfigs("company.channels"))
          .containsKeys("min.insync.replicas", "segment.ms", "cleanup.policy")
          .doesNotContainKey("segment.bytes");
    }
  }

  @Test
  void noTopicIsMadeWithoutASettingThatKeepsItsRecords() throws Exception {
    try (Cluster cluster = Cluster.connect(open("capped"))) {
      assertThatThrownBy(() -> cluster.ensure("capped.events"))
          .hasMessageContainingAll("against our policy", "--create", "--config retention.ms=-1");
      assertThat(admin.listTopics().names().get()).doesNotContain("capped.events");
    }
  }

  /** The topic's directory is laid out as compaction leaves it, before the broker opens it. */
  @Test
  void aTopicWhoseLastRecordsWereCompactedAwayIsReadToItsEnd() throws Exception {
    try (Cluster whole = Cluster.connect(open("whole"));
        Cluster cluster = Cluster.connect(open("tail"));
        Sender sender = cluster.durableSender("test")) {
      whole.ensure("whole.settings");
      // By a producer of its own, or the broker would take the later write for a repeat of this.
      try (Sender earlier = whole.durableSender("earlier")) {
        earlier.send("whole.settings", "kept", "1".getBytes(UTF_8)).join();
      }
      Path directory = Files.createDirectory(kafka.logs.resolve("tail.settings-0"));
      String first = "%020d.log".formatted(0);
      Files.copy(kafka.logs.resolve("whole.settings-0").resolve(first), directory.resolve(first));
      Files.createFile(directory.resolve("%020d.log".formatted(5)));
      cluster.ensure("tail.settings");
      TopicPartition only = new TopicPartition("tail.settings", 0);
      assertThat(PartitionScan.endOf(cluster, only)).isEqualTo(5);

      assertThat(CompactedTail.isGone(cluster, only, 0, 5)).as("a record is left").isFalse();
      List<String> keys = new ArrayList<>();
      try (CompactedTopic topic =
          new CompactedTopic(
              cluster,
              sender,
              only.topic(),
              (records, next) -> records.forEach(record -> keys.add(record.key())),
              failure -> keys.add(failure.toString()))) {
        assertThat(topic.catchUp().join()).isEqualTo(5);
        topic.write(Map.of("later", 2), List.of()).join();
      }
      assertThat(keys).containsExactly("kept", "later");
    }
  }

  /**
   * Its reader is away throughout, and the topic is replaced by one whose records have all gone.
   */
  @Test
  void aFollowerThatMissedTheLastRecordsOfACompactedTopicCatchesUp() throws Exception {
    ClientRunner away =
        new ClientRunner() {
          @Override
          public Sender send(String name, Producer<String, byte[]> producer) {
            return ClientRunner.THREADS.send(name, producer);
          }

          @Override
          public TopicReader read(
              String topic,
              KafkaConsumer<String, byte[]> positioned,
              TopicReader.Handler handler,
              Consumer<Throwable> onFatal) {
            return positioned::close;
          }
        };
    try (Cluster cluster = Cluster.connect(open("away")).runBy(away);
        Cluster later = Cluster.connect(open("away"));
        Sender sender = cluster.durableSender("test")) {
      cluster.ensure("away.ledger");
      try (CompactedTopic topic =
          new CompactedTopic(
              cluster, sender, "away.ledger", (records, next) -> {}, failure -> {})) {
        Path directory = kafka.logs.resolve("away.ledger-0");
        admin.deleteTopics(List.of("away.ledger")).all().get();
        Eventually.patiently().until(() -> Files.notExists(directory));
        Files.createFile(Files.createDirectory(directory).resolve("%020d.log".formatted(0)));
        Files.createFile(directory.resolve("%020d.log".formatted(5)));
        later.ensure("away.ledger");

        assertThat(topic.catchUp().join()).isEqualTo(5);
      }
    }
  }

  @Test
  void theDoctorCreatesNothingAndWritesOnlyATombstone() throws Exception {
    List<Role> all = List.of(Role.values());
    assertThat(KafkaDoctor.examine(open("doctor"), all, List.of("w")).problems()).isEmpty();
    assertThat(admin.listTopics().names().get()).noneMatch(name -> name.startsWith("doctor."));

    try (Cluster cluster = Cluster.connect(open("doctor"));
        Sender sender = cluster.durableSender("test")) {
      cluster.ensure("doctor.events", "doctor.members");
      sender.send("doctor.events", "session", new byte[1]).join();

      KafkaReport report = KafkaDoctor.examine(open("doctor"), all, List.of("w"));

      assertThat(report.text()).contains("allows Read, Write, Delete").doesNotContain("✗", "\n- ");
      TopicPartition events = new TopicPartition("doctor.events", 0);
      assertThat(PartitionScan.startOf(cluster, events)).isZero();
      assertThat(PartitionScan.endOf(cluster, events)).isEqualTo(1);
    }
  }

  @Test
  void oauthAndIamNeedNothingButTheFile(@TempDir Path directory) {
    String yaml =
        "kafka: {bootstrap: '%s', prefix: signed, properties: {security.protocol: SASL_PLAINTEXT, %s}}";
    try (Machine oauth = new Machine(directory.resolve("oauth"));
        Machine iam = new Machine(directory.resolve("iam"))) {
      Program withOauth =
          oauth
              .configure(
                  yaml.formatted(
                      kafka.client,
                      "sasl.mechanism: OAUTHBEARER, %s: '%s/token', %sid: drover, %3$ssecret: right-secret"
                          .formatted(TOKEN_URL, issuer.url, CLIENT)))
              .drover("discovery");
      Program withIam =
          iam.set("AWS_EC2_METADATA_DISABLED", "true")
              .set("AWS_ACCESS_KEY_ID", IamStandIn.ACCESS_KEY)
              .set("AWS_SECRET_ACCESS_KEY", "dummy")
              .set("AWS_REGION", "eu-west-1")
              .configure(
                  yaml.formatted(
                      kafka.client,
                      "sasl.mechanism: AWS_MSK_IAM, sasl.jaas.config: '%1$sIAMLoginModule required;', sasl.client.callback.handler.class: %1$sIAMClientCallbackHandler"
                          .formatted("software.amazon.msk.auth.iam.")))
              .drover("discovery");

      assertThat(withOauth.awaitPrinted("(is ready)")).isNotEmpty();
      assertThat(withIam.awaitPrinted("(is ready)")).isNotEmpty();
      assertThat(withOauth.err() + withIam.err()).doesNotContain("ERROR");
    }
  }

  @Test
  void aRefusedClientIsToldWhyButNotItsSecret() {
    Map<String, String> properties =
        Map.ofEntries(
            Map.entry("security.protocol", "SASL_PLAINTEXT"),
            Map.entry("sasl.mechanism", "OAUTHBEARER"),
            Map.entry(TOKEN_URL, issuer.url + "/token"),
            Map.entry(CLIENT + "id", "drover"),
            Map.entry(CLIENT + "secret", "wrong-secret"));

    assertThatThrownBy(() -> Cluster.connect(KafkaSettings.DEFAULT.at(kafka.client, properties)))
        .hasMessageContainingAll("401", "invalid_client", "drover:[secret] Basic [secret]")
        .hasMessageNotContaining("wrong-secret")
        .hasNoCause();
  }

  private static KafkaSettings open(String prefix) {
    return new KafkaSettings(kafka.inside, prefix, 1, null, Map.of());
  }

  private static Map<String, String> ownConfigs(String topic) throws Exception {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<String, String> own = new HashMap<>();
    admin.describeConfigs(List.of(resource)).all().get().get(resource).entries().stream()
        .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
        .forEach(entry -> own.put(entry.name(), entry.value()));
    return own;
  }

  /** Does what kafka-topics.sh or kafka-configs.sh would, which Drover does not ship. */
  private static void runAsKafkasTool(List<String> words) throws Exception {
    UnaryOperator<String> option = name -> words.get(words.indexOf(name) + 1);
    Map<String, String> configs = new HashMap<>();
    Pattern.compile("([a-z.]+)=([^ ,]+)")
        .matcher(String.join(" ", words))
        .results()
        .forEach(found -> configs.put(found.group(1), found.group(2)));
    String topic = option.apply(words.contains("--topic") ? "--topic" : "--entity-name");
    if (words.contains("--delete")) {
      admin.deleteTopics(List.of(topic)).all().get();
    } else if (words.contains("--add-config")) {
      List<AlterConfigOp> changes = new ArrayList<>();
      configs.forEach(
          (name, value) ->
              changes.add(
                  new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET)));
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      admin.incrementalAlterConfigs(Map.of(resource, changes)).all().get();
    } else {
      int partitions = Integer.parseInt(option.apply("--partitions"));
      if (words.contains("--create")) {
        short replicas = Short.parseShort(option.apply("--replication-factor"));
        admin
            .createTopics(List.of(new NewTopic(topic, partitions, replicas).configs(configs)))
            .all()
            .get();
      } else {
        admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
      }
    }
  }
}
