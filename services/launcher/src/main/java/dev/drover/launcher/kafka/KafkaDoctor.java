package dev.drover.launcher.kafka;

import static java.util.stream.Collectors.joining;

import dev.drover.launcher.server.KafkaAcls;
import dev.drover.model.DroverException;
import dev.drover.platform.kafka.ClientProperties;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.kafka.RightsProbe;
import dev.drover.platform.kafka.RightsProbe.Answer;
import dev.drover.platform.kafka.TopicCommands;
import dev.drover.platform.kafka.TopicFinding;
import dev.drover.platform.kafka.TopicFinding.Severity;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Role;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;

/** Tries each topic and right that some services need. It creates nothing, and deletes nothing. */
public final class KafkaDoctor {
  private static final String CREATE = "Create";
  private static final String WRITE = "Write";
  private static final String DESCRIBE_CONFIGS = "DescribeConfigs";

  /** Stands for the inbox of a worker that has yet to start. */
  private static final String FUTURE_WORKER = "WORKER_ID";

  private final Cluster cluster;
  private final RightsProbe probe;
  private final List<Role> services;
  private final KafkaReport report;
  private final List<TopicFinding> findings = new ArrayList<>();

  private KafkaDoctor(Cluster cluster, RightsProbe probe, List<Role> services, KafkaReport report) {
    this.cluster = cluster;
    this.probe = probe;
    this.services = services;
    this.report = report;
  }

  /** Blocks. With no workers named, it tries the inboxes that exist. */
  public static KafkaReport examine(
      KafkaSettings settings, List<Role> services, List<String> workers) {
    KafkaReport report =
        new KafkaReport(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    report.warnings().addAll(ClientProperties.warnings(settings.properties()));
    try (Cluster cluster = Cluster.connect(settings);
        RightsProbe probe = new RightsProbe(cluster)) {
      report
          .passed()
          .add(
              "Connected to Kafka at %s, which has %d %s."
                  .formatted(
                      settings.bootstrap(),
                      cluster.brokers(),
                      cluster.brokers() == 1 ? "broker" : "brokers"));
      KafkaDoctor doctor = new KafkaDoctor(cluster, probe, services, report);
      doctor.neededRights(workers).forEach(doctor::examine);
      report.commands().addAll(TopicCommands.fixing(doctor.findings, settings));
    } catch (DroverException e) {
      report.problems().add(String.valueOf(e.getMessage()));
    }
    return report;
  }

  /** The operations that the services need, by topic. */
  private Map<String, Set<String>> neededRights(List<String> workers) {
    Topics topics = cluster.topics();
    List<String> inboxes =
        workers.isEmpty() ? probe.inboxes() : workers.stream().map(topics::inbox).toList();
    Map<String, Set<String>> rights = new LinkedHashMap<>();
    for (Role service : services) {
      for (KafkaAcls.Grant grant : KafkaAcls.of(service, topics)) {
        List<String> names =
            !grant.prefixed()
                ? List.of(grant.topic())
                : inboxes.isEmpty() ? List.of(topics.inbox(FUTURE_WORKER)) : inboxes;
        names.forEach(
            name ->
                rights
                    .computeIfAbsent(name, same -> new LinkedHashSet<>())
                    .addAll(grant.operations()));
      }
    }
    return rights;
  }

  private void examine(String topic, Set<String> operations) {
    Optional<TopicDescription> found = cluster.findOptional(topic);
    if (found.isPresent()) {
      probe.reachLeaders(found.get());
      examineExisting(topic, operations);
    } else if (cluster.await(cluster.isDenied(topic))) {
      report.problems().add("This client has no right on %s. %s".formatted(topic, aclAdvice()));
    } else if (!operations.contains(CREATE)) {
      report
          .warnings()
          .add(
              "The topic %s is missing. Another service makes it, and its rights can be tried then."
                  .formatted(topic));
    } else if (reviewSettings(topic)) {
      report
          .passed()
          .add(
              "The topic %s is missing, and Drover may create it. Its other rights can be tried then."
                  .formatted(topic));
    }
  }

  private void examineExisting(String topic, Set<String> operations) {
    List<String> allowed = new ArrayList<>();
    for (String operation : operations) {
      if (!operation.equals(CREATE) && isAllowed(topic, operation)) {
        allowed.add(operation);
      }
    }
    boolean isSound = allowed.contains(DESCRIBE_CONFIGS) && reviewSettings(topic);
    if (!allowed.isEmpty()) {
      report
          .passed()
          .add(
              "The topic %s %sallows %s."
                  .formatted(
                      topic,
                      isSound ? "has the right settings, and " : "",
                      String.join(", ", allowed)));
    }
    if (topic.equals(cluster.topics().members()) && allowed.contains(WRITE)) {
      try {
        probe.writeToMembers();
        report.passed().add("An idempotent write to %s was acknowledged.".formatted(topic));
      } catch (DroverException e) {
        report.problems().add("A write to %s failed. %s".formatted(topic, e.getMessage()));
      }
    }
  }

  /** Reports a right that is not given. */
  private boolean isAllowed(String topic, String operation) {
    Answer answer;
    try {
      answer =
          switch (operation) {
            case "Read" -> probe.read(topic);
            case WRITE -> probe.write(topic);
            case "Delete" -> probe.delete(topic);
            case DESCRIBE_CONFIGS -> probe.describeConfigs(topic);
            default -> throw new IllegalArgumentException(operation);
          };
    } catch (DroverException e) {
      report.problems().add("%s on %s failed. %s".formatted(operation, topic, e.getMessage()));
      return false;
    }
    if (answer == Answer.DENIED) {
      report.problems().add("%s on %s is denied. %s".formatted(operation, topic, aclAdvice()));
    } else if (answer == Answer.UNKNOWN) {
      report
          .warnings()
          .add("Kafka does not say whether %s on %s is allowed.".formatted(operation, topic));
    }
    return answer == Answer.ALLOWED;
  }

  /** Returns whether nothing is wrong with the topic, or with making it. */
  private boolean reviewSettings(String topic) {
    List<TopicFinding> its = cluster.review(List.of(topic));
    findings.addAll(its);
    for (TopicFinding finding : its) {
      (finding.severity() == Severity.UNWISE ? report.warnings() : report.problems())
          .add(finding.sentence());
    }
    return its.isEmpty();
  }

  private String aclAdvice() {
    return "Grant what 'drover acls %s PRINCIPAL' prints."
        .formatted(
            services.stream()
                .map(service -> service.name().toLowerCase(Locale.ROOT))
                .collect(joining("|")));
  }
}
