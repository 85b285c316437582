package dev.drover.launcher.automation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationPreview;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.api.Schedule;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Automations and their previews, as text for a terminal. */
final class AutomationText {
  private static final DateTimeFormatter FIRING =
      DateTimeFormatter.ofPattern("EEE yyyy-MM-dd HH:mm z", Locale.US);

  private static final int FIRINGS_AFTER_A_SAVE = 3;

  private AutomationText() {}

  static Table table(List<AutomationView> views) {
    Table table =
        new Table("ID", "FIRED BY", "STATUS", "RUNNING", "QUEUED", "LAST RUN", "NEXT", "OWNER");
    for (AutomationView view : views) {
      table.add(
          view.automation().id(),
          firedBy(view.automation()),
          status(view),
          view.running(),
          view.queued(),
          view.lastRun() == null ? null : word(view.lastRun().status()),
          firings(view.automation(), view.next()).stream().findFirst().orElse(null),
          view.owner());
    }
    return table;
  }

  static String details(AutomationView view) {
    Automation automation = view.automation();
    AutomationRun last = view.lastRun();
    JsonNode task = taskOf(automation);
    return new Fields()
        .add("Automation", automation.id())
        .add("Description", automation.description())
        .add("Owner", view.owner())
        .add("Status", status(view))
        .add("Reason", view.pausedReason())
        .add("Fired by", firedBy(automation))
        .add("When", automation.trigger() == null ? null : automation.trigger().when())
        .add("URL", view.url())
        .addAll("Next", firings(automation, view.next()))
        .add("Starts", starts(automation))
        .add("Works in", placeOf(task))
        .add("Approvals", task.path("approvals").asText(""))
        .add("Delivers", delivers(automation))
        .add("Runs", "%d running, %d queued".formatted(view.running(), view.queued()))
        .add("Last run", last == null ? null : RunText.summary(last))
        .toString();
  }

  /** What a user needs after a save. The secret is there only if it is news. */
  static String saved(AutomationView view, boolean showsSecret) {
    Automation automation = view.automation();
    return new Fields()
        .add("Status", isPaused(view) ? status(view) : null)
        .add("URL", view.url())
        .add("Secret", showsSecret ? view.secret() : null)
        .addAll(
            "Next", firings(automation, view.next()).stream().limit(FIRINGS_AFTER_A_SAVE).toList())
        .toString()
        .indent(2);
  }

  static String preview(Automation automation, AutomationPreview preview, boolean hasEvent) {
    boolean isFired = hasEvent || automation.schedule() != null;
    String verdict = preview.fires() ? "yes" : "no";
    Fields fields =
        new Fields()
            .add("Automation", automation.id())
            .add(
                "Checked",
                isFired ? null : "It is valid. Pass --event FILE to see what it would do.")
            .add("Fires", isFired ? verdict : null)
            .add("Reason", isFired ? preview.reason() : null)
            .addAll("Next", firings(automation, preview.next()))
            .add("Continues", preview.continues())
            .add("Title", preview.title())
            .add("Repository", preview.repo())
            .add("Ref", preview.ref())
            .add("Branch", preview.branch());
    Stream.ofNullable(preview.forge())
        .flatMap(JsonNode::propertyStream)
        .filter(field -> !field.getValue().toString().matches("\"\"|\\[]"))
        .forEach(
            field ->
                fields.add(
                    "forge." + field.getKey(), Text.abbreviate(field.getValue().toString(), 200)));
    return preview.prompt() == null
        ? fields.toString()
        : fields + "Prompt\n" + Text.printable(preview.prompt()).indent(2);
  }

  /** A gateway with no {@code publicUrl} gives only the path of a trigger's URL. */
  static AutomationView withFullUrl(AutomationView view, String gateway) {
    return view.url() != null && view.url().startsWith("/")
        ? Records.with(view, "url", gateway.replaceFirst("/+$", "") + view.url())
        : view;
  }

  /** Present if some task of it would have all its requests denied, and nobody has said so. */
  static Optional<String> approvalsWarning(Automation automation) {
    JsonNode items =
        automation.batch() == null ? MissingNode.getInstance() : automation.batch().path("items");
    boolean isGiven =
        taskOf(automation).hasNonNull("approvals")
            || (!items.isEmpty()
                && items.valueStream().allMatch(item -> item.hasNonNull("approvals")));
    return isGiven
        ? Optional.empty()
        : Optional.of(
            "Warning: %s has no approvals, so every edit and command that its agent asks for is denied. Give allow, or one of 'drover policies'. If that is meant, give deny."
                .formatted(YamlReader.nameOf(automation.id())));
  }

  static boolean isPaused(AutomationView view) {
    return view.pausedReason() != null || Boolean.TRUE.equals(view.automation().paused());
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** In the schedule's own zone, where they can be held against its {@code cron}. */
  static List<String> firings(Automation automation, List<Instant> times) {
    Schedule schedule = automation.schedule();
    ZoneId zone =
        ZoneId.of(schedule == null ? "UTC" : requireNonNullElse(schedule.timezone(), "UTC"));
    return times.stream().map(time -> FIRING.format(time.atZone(zone))).toList();
  }

  private static String status(AutomationView view) {
    if (view.pausedReason() != null) {
      return "paused by Drover";
    }
    return isPaused(view) ? "paused" : "active";
  }

  private static String firedBy(Automation automation) {
    Schedule schedule = automation.schedule();
    if (schedule != null) {
      return schedule.cron() + " " + requireNonNullElse(schedule.timezone(), "UTC");
    }
    return word(requireNonNull(automation.trigger()).kind()) + " trigger";
  }

  private static String starts(Automation automation) {
    JsonNode task = taskOf(automation);
    String agent = task.path("agent").asText("");
    String capability = task.path("capability").asText("");
    return (automation.batch() == null ? "a task" : "a batch")
        + (agent.isEmpty() ? "" : " on " + agent)
        + (capability.isEmpty() ? "" : " on any agent with " + capability);
  }

  private static String placeOf(JsonNode task) {
    JsonNode workspace = task.path("workspace");
    return Stream.of("kind", "url", "path")
        .map(field -> workspace.path(field).asText(""))
        .collect(Collectors.joining(" "))
        .strip();
  }

  private static String delivers(Automation automation) {
    List<String> results = new ArrayList<>();
    if (automation.publish() != null) {
      PullRequestOptions pull = automation.publish().pullRequest();
      results.add(
          pull == null
              ? "a branch"
              : pull.follow() ? "a pull request, followed" : "a pull request");
    }
    if (automation.reply()) {
      results.add("a reply");
    }
    return String.join("; ", results);
  }

  private static JsonNode taskOf(Automation automation) {
    return automation.batch() != null
        ? automation.batch().path("task")
        : requireNonNullElse(automation.task(), Json.object());
  }
}
