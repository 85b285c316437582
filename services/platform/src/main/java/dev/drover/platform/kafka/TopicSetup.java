package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.kafka.TopicFinding.Remedy;
import dev.drover.platform.kafka.TopicFinding.Severity;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Looks at topics in Kafka, creates those that are missing, and has the rest judged. */
final class TopicSetup {
  private final Admin admin;
  private final KafkaSettings settings;
  private final Topics topics;
  private final int replicas;

  TopicSetup(Admin admin, KafkaSettings settings, int brokers) {
    this.admin = admin;
    this.settings = settings;
    this.topics = settings.topics();
    this.replicas = requireNonNullElse(settings.replicas(), Math.min(3, brokers));
  }

  /**
   * Returns all that is wrong with these topics.
   *
   * @param toCreate are created if they are missing
   * @param toForesee are not created, but it asks Kafka whether they could be
   */
  List<TopicFinding> review(Collection<String> toCreate, Collection<String> toForesee)
      throws ExecutionException, InterruptedException {
    Set<String> names = new LinkedHashSet<>(toCreate);
    names.addAll(toForesee);
    Set<String> hidden = new HashSet<>();
    Map<String, TopicDescription> existing = describe(names, hidden);
    int partitions =
        Optional.ofNullable(existing.get(topics.events()))
            .map(events -> events.partitions().size())
            .orElse(settings.partitions());

    List<TopicFinding> findings = new ArrayList<>();
    List<TopicSpec> present = new ArrayList<>();
    List<TopicSpec> due = new ArrayList<>();
    List<TopicSpec> foreseen = new ArrayList<>();
    for (String name : names) {
      TopicSpec spec = TopicSpec.of(name, topics, partitions, replicas);
      if (hidden.contains(name)) {
        findings.add(hidden(spec));
      } else if (existing.containsKey(name)) {
        present.add(spec);
      } else {
        (toCreate.contains(name) ? due : foreseen).add(spec);
      }
    }
    TopicCreator creator = new TopicCreator(admin);
    findings.addAll(creator.create(due, false));
    findings.addAll(creator.create(foreseen, true));

    // A new topic is judged too: its broker may have ignored a setting, or someone else made it.
    due.removeAll(findings.stream().map(TopicFinding::topic).toList());
    existing.putAll(
        admin.describeTopics(due.stream().map(TopicSpec::name).toList()).allTopicNames().get());
    present.addAll(due);
    var configs =
        admin.describeConfigs(present.stream().map(TopicSetup::resource).toList()).values();
    for (TopicSpec spec : present) {
      findings.addAll(
          judge(
              spec,
              requireNonNull(existing.get(spec.name())),
              requireNonNull(configs.get(resource(spec)))));
    }
    return findings;
  }

  /** The events topic is described too, as others take their partition count from it. */
  private Map<String, TopicDescription> describe(Set<String> names, Set<String> hidden)
      throws ExecutionException, InterruptedException {
    Set<String> asked = new HashSet<>(names);
    if (names.contains(topics.history()) || names.contains(topics.channels())) {
      asked.add(topics.events());
    }
    Map<String, TopicDescription> existing = new HashMap<>();
    for (var answer : admin.describeTopics(asked).topicNameValues().entrySet()) {
      try {
        existing.put(answer.getKey(), answer.getValue().get());
      } catch (ExecutionException e) {
        if (e.getCause() instanceof AuthorizationException) {
          hidden.add(answer.getKey());
        } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
    return existing;
  }

  private List<TopicFinding> judge(
      TopicSpec spec, TopicDescription description, KafkaFuture<Config> configs)
      throws ExecutionException, InterruptedException {
    List<TopicFinding> findings = new ArrayList<>();
    Map<String, String> values = new HashMap<>();
    Set<String> inherited = new HashSet<>();
    try {
      for (ConfigEntry entry : configs.get().entries()) {
        if (entry.value() != null) {
          values.put(entry.name(), entry.value());
        }
        if (entry.source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
          inherited.add(entry.name());
        }
      }
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof AuthorizationException)) {
        throw e;
      }
      findings.add(unchecked(spec));
    }
    TopicState state =
        new TopicState(
            description.partitions().size(),
            description.partitions().stream()
                .mapToInt(each -> each.replicas().size())
                .min()
                .orElse(0),
            values,
            inherited);
    findings.addAll(TopicRules.judge(spec, state, topics));
    return findings;
  }

  private static TopicFinding hidden(TopicSpec spec) {
    String sentence =
        "This service may not create the topic %s, or see whether it exists. Grant what 'drover acls' prints."
            .formatted(spec.name());
    return TopicFinding.of(spec, Severity.MISSING, sentence, Remedy.CREATE);
  }

  /** The ACLs of earlier releases allow it only on the events topic. */
  private TopicFinding unchecked(TopicSpec spec) {
    String sentence =
        "The settings of the topic %s are unchecked, as this service lacks DescribeConfigs on it. Grant what 'drover acls' prints."
            .formatted(spec.name());
    Severity severity = spec.name().equals(topics.events()) ? Severity.UNSAFE : Severity.UNWISE;
    return TopicFinding.of(spec, severity, sentence, Remedy.OTHER);
  }

  private static ConfigResource resource(TopicSpec spec) {
    return new ConfigResource(ConfigResource.Type.TOPIC, spec.name());
  }
}
