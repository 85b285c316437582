package dev.drover.launcher.server;

import static java.util.Objects.requireNonNullElse;

import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.kafka.TopicCommands;
import dev.drover.platform.kafka.TopicSpec;
import dev.drover.platform.kafka.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints the Kafka topics that an administrator creates. */
@Command(
    name = "topics",
    description = "Print Drover's Kafka topics, as lines of arguments for kafka-topics.sh.")
public final class TopicsCommand implements Callable<Integer> {
  @Option(
      names = "--worker",
      paramLabel = "NAME",
      split = ",",
      description = "Add the inbox of the worker with this --id. That of 'serve' is local.")
  private List<String> workers = new ArrayList<>();

  @Option(
      names = "--basic",
      description = "Print only the settings that managed services such as MSK Serverless allow.")
  private boolean basic;

  @Mixin private ServerOptions server = new ServerOptions();

  @Override
  public Integer call() {
    KafkaSettings settings = server.config().kafka();
    Topics topics = settings.topics();
    List<String> names = new ArrayList<>(topics.shared());
    workers.forEach(worker -> names.add(topics.inbox(WorkerOptions.checkedId(worker))));
    for (String name : names) {
      TopicSpec spec =
          TopicSpec.of(
              name, topics, settings.partitions(), requireNonNullElse(settings.replicas(), 3));
      System.out.println(TopicCommands.createArguments(basic ? spec.basic() : spec));
    }
    if (workers.isEmpty()) {
      System.err.println("Each worker also needs an inbox. Add --worker NAME for each.");
    }
    return 0;
  }
}
