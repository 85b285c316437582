package dev.drover.launcher.setup;

import dev.drover.client.DroverClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.kafka.KafkaDoctorOptions;
import dev.drover.model.Text;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.Health;
import dev.drover.model.api.Onboarding;
import dev.drover.model.api.WorkerView;
import dev.drover.model.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Checks the whole set-up. */
@Command(
    name = "doctor",
    description =
        "Say what is ready, and how to fix the rest. Exits with 1 if the cluster has a problem, or no agent is usable.")
public final class DoctorCommand implements Callable<Integer> {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private KafkaDoctorOptions kafka = new KafkaDoctorOptions();

  @Override
  public Integer call() {
    if (kafka.isAsked()) {
      return kafka.run(gatewayOptions.server(), json);
    }
    DroverClient client = gatewayOptions.startedClient();
    Onboarding state = client.setup().onboarding();
    List<WorkerView> workers = client.workers();
    List<AgentView> agents = client.agents();
    List<String> problems =
        Stream.concat(
                client.status().problems().stream().map(Health.Trouble::detail),
                state.problems().stream())
            .distinct()
            .toList();
    if (json) {
      System.out.println(
          Json.text(
              Map.of(
                  "onboarding",
                  state,
                  "workers",
                  workers,
                  "agents",
                  agents,
                  "problems",
                  problems)));
    } else {
      sayWorkers(workers);
      agents.stream().filter(AgentView::ready).forEach(DoctorCommand::sayReady);
      AgentReport.advice(agents).stream()
          .filter(line -> problems.stream().noneMatch(problem -> hasSameCause(line, problem)))
          .forEach(line -> say("-", line));
      Stream.concat(problems.stream(), Stream.ofNullable(state.advice()))
          .forEach(line -> say("✗", line));
    }
    return state.usable() && problems.isEmpty() ? 0 : 1;
  }

  /** Workers that are set up alike share one description. */
  private static void sayWorkers(List<WorkerView> workers) {
    Map<List<String>, String> described = new HashMap<>();
    for (WorkerView worker : workers) {
      say(
          "✓",
          "Worker %s is %s, with the sandboxes: %s."
              .formatted(
                  worker.id(),
                  worker.draining() ? "draining" : "live",
                  String.join(", ", worker.sandboxes())));
      String alike =
          worker.reach() == null ? null : described.putIfAbsent(worker.reachSummary(), worker.id());
      if (worker.reach() == null) {
        say(
            " ",
            "What its agents can reach is unknown, as it or the gateway is of an earlier release.");
      } else if (alike != null) {
        say(" ", "Its agents can reach the same as those of " + alike + ".");
      } else {
        say(" ", "What an agent there can reach:");
        worker.reachSummary().forEach(line -> say("   ", line));
      }
    }
  }

  /**
   * A fault of the worker stops each of its agents, and is said once. The cause follows the first
   * sentence.
   */
  private static boolean hasSameCause(String advice, String problem) {
    int cause = problem.indexOf(". ");
    return cause > 0 && advice.endsWith(problem.substring(cause));
  }

  private static void sayReady(AgentView agent) {
    if (agent.probeError() == null) {
      String version = agent.abilities().version();
      say(
          "✓",
          "Agent '%s'%s is ready%s."
              .formatted(
                  agent.id(), version == null ? "" : " " + version, AgentReport.sourceOf(agent)));
    }
    agent.workers().stream()
        .flatMap(worker -> Stream.ofNullable(worker.reason()))
        .forEach(reason -> say("-", reason));
  }

  private static void say(String mark, String sentence) {
    System.out.println(mark + " " + Text.printable(sentence));
  }
}
