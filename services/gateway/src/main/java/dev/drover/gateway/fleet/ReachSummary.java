package dev.drover.gateway.fleet;

import dev.drover.model.api.AgentReach;
import dev.drover.model.api.WorkerReach;
import dev.drover.platform.members.WorkerReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Says in plain words what an agent on a worker can reach. Each sentence starts with its topic. */
final class ReachSummary {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

  private ReachSummary() {}

  static List<String> of(WorkerReport.WorkerSetup setup) {
    WorkerReach reach = setup.reach();
    if (reach == null) {
      return List.of();
    }
    String sandbox = setup.sandboxes().stream().findFirst().orElse("host");
    List<String> lines = new ArrayList<>();
    lines.add("Files: " + files(sandbox, reach));
    lines.add("Network: " + network(sandbox, reach));
    lines.add("Keys: " + keys(sandbox, reach));
    reach.agents().stream().flatMap(agent -> agent(agent).stream()).forEach(lines::add);
    lines.add("Limits: " + limits(reach));
    if (reach.truncated()) {
      lines.add(
          "Incomplete: the worker's lists are too long to report, so it can reach or read more than is shown.");
    }
    return lines;
  }

  private static String files(String sandbox, WorkerReach reach) {
    if (sandbox.equals("host")) {
      return "all that the worker's user can read and write, other sessions' workspaces included.";
    }
    return "its own workspace and home. It can read %s, and not change them."
            .formatted(
                sandbox.equals("container")
                    ? "the files of the container's image"
                    : "the machine's programs")
        + (reach.mounts().isEmpty() ? "" : " It can also read " + list(reach.mounts()) + ".");
  }

  private static String network(String sandbox, WorkerReach reach) {
    return switch (reach.network()) {
      case WorkerReach.OPEN ->
          sandbox.equals("container")
              ? "everything that a container on this machine can reach, which may include Kafka and the gateway."
              : "everything that this machine can reach, including its Kafka and the gateway.";
      case WorkerReach.NONE -> "nothing, not even a model's provider.";
      case WorkerReach.PROXY -> proxied(reach);
      default -> "unknown, as the worker is of a later release.";
    };
  }

  private static String proxied(WorkerReach reach) {
    return "only the hosts of its model, its secrets and its project"
        + (reach.hosts().isEmpty() ? "." : ", and " + list(reach.hosts()) + ".")
        + (reach.asks()
            ? " A person is asked about any other public host."
            : " Any other host is refused.")
        + (reach.internalHosts().isEmpty()
            ? ""
            : " These may be in a private network: " + list(reach.internalHosts()) + ".")
        + (reach.companyProxy() == null
            ? ""
            : " Connections go through the proxy " + reach.companyProxy() + ".");
  }

  private static String keys(String sandbox, WorkerReach reach) {
    if (reach.network().equals(WorkerReach.PROXY)) {
      return "it can read its own secrets that are named below as readable, and those without hosts that its project's MCP servers use. It inherits the worker's variables, but for those that look secret.";
    }
    return "it can read its own API keys and sign-in, and its project's secrets."
        + (sandbox.equals("host")
            ? " It can also read any key in the files or processes of the worker's user."
            : "");
  }

  private static Optional<String> agent(AgentReach agent) {
    List<String> parts = new ArrayList<>();
    if (!agent.hosts().isEmpty()) {
      parts.add("reaches " + list(agent.hosts()));
    }
    if (!agent.heldSecrets().isEmpty()) {
      parts.add("cannot read " + list(agent.heldSecrets()));
    }
    if (!agent.visibleSecrets().isEmpty()) {
      parts.add("can read " + list(agent.visibleSecrets()));
    }
    return parts.isEmpty()
        ? Optional.empty()
        : Optional.of("Agent %s: %s.".formatted(agent.agent(), String.join("; ", parts)));
  }

  private static String limits(WorkerReach reach) {
    return String.join(
            ", ",
            reach.memoryBytes() == null
                ? "any amount of memory"
                : size(reach.memoryBytes()) + " of memory",
            reach.processes() == null
                ? "any number of processes"
                : reach.processes() + " processes",
            reach.diskBytes() == null ? "any amount of disk" : size(reach.diskBytes()) + " of disk")
        + " for each session"
        + (reach.outputBytes() == null
            ? "."
            : ", and " + size(reach.outputBytes()) + " of output for each prompt.");
  }

  private static String size(long bytes) {
    double amount = (double) bytes;
    int unit = 0;
    for (; amount >= 1024 && unit < UNITS.size() - 1; unit++) {
      amount /= 1024;
    }
    return String.format(Locale.ROOT, "%.1f %s", amount, UNITS.get(unit)).replace(".0 ", " ");
  }

  private static String list(List<String> entries) {
    return String.join(", ", entries);
  }
}
