package dev.drover.launcher.automation;

import dev.drover.launcher.chat.StatusText;
import dev.drover.launcher.commands.Table;
import dev.drover.model.Text;
import dev.drover.model.api.AutomationRun;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An automation's runs as text for a terminal. Anyone may have written what they are about. */
final class RunText {
  private static final int MAX_REASON_CHARS = 2000;

  private RunText() {}

  static Table table(List<AutomationRun> runs) {
    Table table = new Table("RUN", "STATUS", "CAUSE", "AT", "ABOUT", "BY", "WORK", "RESULT");
    for (AutomationRun run : runs) {
      table.add(
          run.id(),
          AutomationText.word(run.status()),
          AutomationText.word(run.cause()),
          run.at().truncatedTo(ChronoUnit.SECONDS),
          run.about(),
          run.by(),
          run.task() != null ? run.task() : run.batch(),
          resultOf(run));
    }
    return table;
  }

  static String details(AutomationRun run) {
    return new Fields()
        .add("Run", run.id())
        .add("Status", AutomationText.word(run.status()))
        .add("Reason", run.reason())
        .add("About", run.about())
        .add("Task", run.task())
        .add("Batch", run.batch())
        .add("Branch", run.branch())
        .add("Pull request", run.pullRequest() == null ? null : run.pullRequest().url())
        .toString();
  }

  /** Such as {@code r_1 failed, 2027-01-04 02:30:00 CET. The check has failed.} */
  static String summary(AutomationRun run) {
    return "%s %s, %s%s"
        .formatted(
            run.id(),
            AutomationText.word(run.status()),
            StatusText.time(run.at()),
            run.reason() == null ? "" : ". " + run.reason());
  }

  /** How it stands, in one line. */
  static String state(AutomationRun run) {
    return "Run %s: %s.%s"
        .formatted(
            run.id(),
            AutomationText.word(run.status()),
            run.reason() == null ? "" : " " + Text.oneLine(run.reason(), MAX_REASON_CHARS));
  }

  /** The command that shows its work, once it has any. */
  static Optional<String> howToWatch(AutomationRun run) {
    if (run.task() != null) {
      return Optional.of("drover logs " + (run.status().isDone() ? "" : "--follow ") + run.task());
    }
    return Optional.ofNullable(run.batch()).map(batch -> "drover batches show " + batch);
  }

  private static @Nullable String resultOf(AutomationRun run) {
    if (run.reason() != null) {
      return run.reason();
    }
    return run.pullRequest() != null ? run.pullRequest().url() : run.branch();
  }
}
