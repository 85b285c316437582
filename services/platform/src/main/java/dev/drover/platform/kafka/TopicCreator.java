package dev.drover.platform.kafka;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Text;
import dev.drover.platform.kafka.TopicFinding.Remedy;
import dev.drover.platform.kafka.TopicFinding.Severity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates topics, with as many of their settings as the broker allows. Providers word their
 * refusals differently, so it finds those settings by dry runs, and reads no message.
 */
final class TopicCreator {
  private static final Logger LOG = LoggerFactory.getLogger(TopicCreator.class);

  private final Admin admin;

  TopicCreator(Admin admin) {
    this.admin = admin;
  }

  /** Returns a finding for each topic that it could not make. A dry run makes none. */
  List<TopicFinding> create(List<TopicSpec> topics, boolean dryRun)
      throws ExecutionException, InterruptedException {
    // A dry run comes first, as Kafka 3.3 keeps the settings of a request that its policy refuses.
    Map<String, KafkaFuture<Void>> answers = new HashMap<>(send(topics, true));
    if (!dryRun) {
      List<TopicSpec> accepted = new ArrayList<>();
      for (TopicSpec topic : topics) {
        if (refusalIn(requireNonNull(answers.get(topic.name()))).isEmpty()) {
          accepted.add(topic);
        }
      }
      answers.putAll(send(accepted, false));
    }
    List<TopicFinding> findings = new ArrayList<>();
    for (TopicSpec topic : topics) {
      Optional<Throwable> refusal = refusalIn(requireNonNull(answers.get(topic.name())));
      if (refusal.isPresent() && !(refusal.get() instanceof AuthorizationException)) {
        refusal = createWithLess(topic, dryRun);
      }
      refusal.ifPresent(why -> findings.add(missing(topic, why)));
    }
    return findings;
  }

  private Optional<Throwable> createWithLess(TopicSpec topic, boolean dryRun)
      throws ExecutionException, InterruptedException {
    Map<String, String> allowed = topic.essentialConfigs();
    // A company's policy may also demand a setting. The first round then finds only that one.
    int rounds = attempt(topic.with(allowed), true).isPresent() ? 2 : 1;
    for (int round = 0; round < rounds; round++) {
      for (Map.Entry<String, String> config : topic.configs().entrySet()) {
        Map<String, String> more = new HashMap<>(allowed);
        if (more.put(config.getKey(), config.getValue()) == null
            && attempt(topic.with(more), true).isEmpty()) {
          allowed = more;
        }
      }
    }
    Optional<Throwable> refusal = attempt(topic.with(allowed), dryRun);
    if (refusal.isEmpty() && !dryRun) {
      List<String> refused = new ArrayList<>(topic.configs().keySet());
      refused.removeAll(allowed.keySet());
      LOG.info("Made {} without the settings that Kafka refused: {}", topic.name(), refused);
    }
    return refusal;
  }

  private Optional<Throwable> attempt(TopicSpec topic, boolean dryRun)
      throws ExecutionException, InterruptedException {
    return refusalIn(requireNonNull(send(List.of(topic), dryRun).get(topic.name())));
  }

  private Map<String, KafkaFuture<Void>> send(List<TopicSpec> topics, boolean dryRun) {
    List<NewTopic> requests =
        topics.stream()
            .map(
                topic ->
                    new NewTopic(topic.name(), topic.partitions(), (short) topic.replicas())
                        .configs(topic.configs()))
            .toList();
    return admin.createTopics(requests, new CreateTopicsOptions().validateOnly(dryRun)).values();
  }

  /** Empty too if another service was first. A failure that is not about the topic is thrown. */
  private static Optional<Throwable> refusalIn(KafkaFuture<Void> answer)
      throws ExecutionException, InterruptedException {
    try {
      answer.get();
      return Optional.empty();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RetriableException
          || e.getCause() instanceof AuthenticationException) {
        throw e;
      }
      return Optional.ofNullable(e.getCause())
          .filter(cause -> !(cause instanceof TopicExistsException));
    }
  }

  private static TopicFinding missing(TopicSpec topic, Throwable refusal) {
    if (refusal instanceof AuthorizationException) {
      String sentence =
          "The topic %s is missing, and this service may not create it.".formatted(topic.name());
      return TopicFinding.of(topic, Severity.MISSING, sentence, Remedy.CREATE);
    }
    String sentence =
        "The topic %s is missing, and Kafka refused to create it: %s"
            .formatted(topic.name(), Text.oneLine(String.valueOf(refusal.getMessage()), 300));
    return TopicFinding.of(topic, Severity.MISSING, sentence, Remedy.CREATE);
  }
}
