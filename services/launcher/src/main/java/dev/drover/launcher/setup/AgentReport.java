package dev.drover.launcher.setup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.chat.StatusText;
import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.internal.ErrorCode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints what is known of agents. */
final class AgentReport {
  private AgentReport() {}

  /** A table on stdout, and on stderr what the others need. */
  static void list(List<AgentView> agents) {
    Table table =
        new Table("ID", "NAME", "READY", "VERSION", "MODELS", "WORKERS", "VERIFIED", "PLAN USED");
    for (AgentView agent : agents) {
      List<String> workers =
          agent.workers().stream()
              .filter(AgentView.OnWorker::ready)
              .map(AgentView.OnWorker::id)
              .toList();
      int models = agent.abilities().models().size();
      table.add(
          agent.id(),
          agent.label(),
          agent.ready() ? "yes" + sourceOf(agent) : "no",
          agent.abilities().version(),
          models == 0
              ? null
              : models + (agent.source().equals(AgentView.LIVE) ? "" : " (" + agent.source() + ")"),
          workers.isEmpty() ? null : String.join(", ", workers),
          agent.about().verified(),
          StatusText.fullest(agent.limits(), Instant.now()).orElse(null));
    }
    table.print();
    advice(agents).forEach(System.err::println);
    if (agents.isEmpty()) {
      System.err.println("The list comes from discovery. Check that it and a worker are running.");
    }
  }

  /** A line for each agent that needs something, and one for all that only lack their install. */
  static List<String> advice(List<AgentView> agents) {
    Map<Boolean, List<AgentView>> missing =
        agents.stream()
            .collect(
                Collectors.partitioningBy(
                    agent ->
                        String.valueOf(agent.reason())
                            .endsWith("PATH. Run: drover agents install " + agent.id())));
    List<String> lines = new ArrayList<>();
    for (AgentView agent : requireNonNull(missing.get(false))) {
      Optional.ofNullable(agent.reason()).ifPresent(lines::add);
      Optional.ofNullable(agent.probeError())
          .ifPresent(
              error ->
                  lines.add(
                      "Agent '%1$s' could not be probed. %2$s To try again: drover agents refresh %1$s"
                          .formatted(agent.id(), error)));
    }
    List<String> ids = requireNonNull(missing.get(true)).stream().map(AgentView::id).toList();
    if (!ids.isEmpty()) {
      lines.add("Not installed: " + String.join(", ", ids) + ". Run: drover agents install AGENT");
    }
    return lines.stream().map(Text::printable).toList();
  }

  static void show(AgentView agent) {
    Abilities can = agent.abilities();
    line("Agent", agent.id() + " (" + agent.label() + ", " + agent.protocol() + ")");
    line("Version", can.version());
    line("Features", String.join(", ", agent.features()));
    line(
        "Sign-in",
        agent.about().auth()
            + (can.signedIn() == null ? "" : can.signedIn() ? ", signed in" : ", signed out")
            + sourceOf(agent));
    line(
        "Models",
        idsOf(can.models())
            + (can.models().isEmpty() || can.modelsClosed() ? "" : ", and perhaps others"));
    line("Modes", idsOf(can.modes()));
    line("Reasoning", idsOf(can.reasoning()));
    line("Commands", idsOf(can.commands()));
    line(
        "Source",
        agent.source()
            + (agent.probedAt() == null
                ? ""
                : ", probed at " + agent.probedAt().truncatedTo(ChronoUnit.SECONDS)));
    line("Probe", agent.probeError());
    agent.limits().forEach(limit -> line("Limit", StatusText.limit(limit, Instant.now())));
    line("As of", agent.limitsAt() == null ? null : StatusText.time(agent.limitsAt()));
    agent
        .workers()
        .forEach(
            worker ->
                line("Worker", requireNonNullElse(worker.reason(), worker.id() + " is ready.")));
    line("Worker", agent.workers().isEmpty() ? agent.reason() : null);
  }

  static AgentView find(List<AgentView> agents, String id) {
    return agents.stream()
        .filter(agent -> agent.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.UNKNOWN_AGENT.exception(
                    "There is no agent '"
                        + id
                        + "'. "
                        + Text.nearest(id, agents.stream().map(AgentView::id).toList())
                            .map(near -> "Did you mean '" + near + "'?")
                            .orElse("List them with: drover agents")));
  }

  /** The cluster's credentials go without saying. */
  static String sourceOf(AgentView agent) {
    return agent.credentials() == CredentialSource.PERSONAL
        ? " (your credentials)"
        : agent.credentials() == CredentialSource.PROJECT ? " (the project's key)" : "";
  }

  private static String idsOf(List<Abilities.Option> options) {
    return options.stream().map(Abilities.Option::id).collect(Collectors.joining(", "));
  }

  private static void line(String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      System.out.printf("%-10s %s%n", name, Text.oneLine(value, 100_000));
    }
  }
}
