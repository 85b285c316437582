package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.model.Durations;
import dev.drover.model.api.SessionPage;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.BatchRun;
import dev.drover.model.event.Remarks;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists sessions. */
@Command(
    name = "sessions",
    description = "List sessions, newest first, with children under their parent.")
public final class SessionsCommand implements Callable<Integer> {
  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "pending, idle, running, waiting, parked or stopped.")
  private String state = "";

  @Option(names = "--agent", paramLabel = "ID", description = "Only this agent's sessions.")
  private String agent = "";

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "Only sessions with this label.")
  private List<String> labels = new ArrayList<>();

  @Option(names = "--parent", paramLabel = "ID", description = "Only this session's children.")
  private String parent = "";

  @Option(
      names = "--search",
      paramLabel = "TEXT",
      description = "Only sessions with this text in their id, title or transcript.")
  private String search = "";

  @Option(
      names = "--batches",
      description = "Include the tasks of batches. --label and --search also include them.")
  private boolean batches;

  @Option(names = "--limit", paramLabel = "N", description = "How many (default: 50).")
  private int limit = 50;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    List<Map.Entry<String, String>> query =
        new ArrayList<>(
            Map.of("state", state, "agent", agent, "q", search, "limit", String.valueOf(limit))
                .entrySet());
    labels.forEach(label -> query.add(Map.entry("label", label)));
    if (!parent.isEmpty()) {
      query.add(Map.entry("parent", gatewayOptions.session(parent).value()));
    }
    DroverClient client = gatewayOptions.client();
    SessionPage page = client.sessions(query);
    if (!batches
        && labels.isEmpty()
        && search.isEmpty()
        && page.sessions().stream()
            .anyMatch(session -> session.labels().containsKey(BatchRun.LABEL))) {
      query.add(Map.entry("inBatch", "false"));
      page = client.sessions(query);
      System.err.println(
          "The tasks of batches are left out. Add --batches, or see: drover batches");
    }
    if (page.partial()) {
      System.err.println(SearchCommand.PARTIAL_NOTE);
    }
    if (json) {
      System.out.println(Json.text(page));
      return 0;
    }
    Table table = new Table("ID", "AGENT", "STATE", "WORKER", "ACTIVE", "TITLE");
    for (SessionTreeRow row : SessionTreeRow.arrange(page.sessions())) {
      SessionView session = row.session();
      table.add(
          row.label(),
          requireNonNullElse(session.activity().activeAgent(), session.agent()),
          session.state(),
          session.worker(),
          ago(session.updatedAt()),
          about(session));
    }
    table.print();
    if (page.next() != null) {
      System.err.println("There are more. Raise --limit, or filter.");
    }
    return 0;
  }

  private static @Nullable String about(SessionView session) {
    if (session.workspaceError() != null) {
      return "(no workspace) " + session.workspaceError().message();
    }
    String title = requireNonNullElse(session.title(), "");
    if (session.state() == SessionState.PENDING) {
      Instant resumeAt = session.activity().resumeAt();
      return resumeAt == null
          ? session.reason()
          : "(limited until " + Remarks.time(resumeAt, ZoneId.systemDefault()) + ") " + title;
    }
    if (session.task() != null) {
      return "(task) " + title;
    }
    return session.forkedFrom() != null ? "(fork) " + title : session.title();
  }

  private static String ago(Instant time) {
    Duration age = Duration.between(time, Instant.now());
    return Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES, ChronoUnit.SECONDS)
        .filter(unit -> age.compareTo(unit.getDuration()) >= 0)
        .map(unit -> Durations.format(age.truncatedTo(unit)) + " ago")
        .findFirst()
        .orElse("now");
  }
}
