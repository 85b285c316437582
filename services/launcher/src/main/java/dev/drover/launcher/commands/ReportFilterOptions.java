package dev.drover.launcher.commands;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Which sessions a report is about. */
final class ReportFilterOptions {
  @Option(names = "--session", paramLabel = "ID", description = "Only this session.")
  private String session = "";

  @Option(names = "--agent", paramLabel = "ID", description = "Only this agent's sessions.")
  private String agent = "";

  @Option(names = "--project", paramLabel = "ID", description = "Only this project's sessions.")
  private String project = "";

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "Only sessions with this label.")
  private List<String> labels = new ArrayList<>();

  @Option(names = "--limit", paramLabel = "N", description = "How many rows.")
  private String limit = "";

  /** As query parameters, after the command's own. */
  List<Map.Entry<String, String>> and(Map<String, String> own, GatewayOptions gatewayOptions) {
    List<Map.Entry<String, String>> query = new ArrayList<>(own.entrySet());
    query.addAll(
        Map.of(
                "session",
                session.isEmpty() ? "" : gatewayOptions.session(session).value(),
                "agent",
                agent,
                "project",
                project,
                "limit",
                limit)
            .entrySet());
    labels.forEach(label -> query.add(Map.entry("label", label)));
    return query;
  }
}
