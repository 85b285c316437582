package dev.drover.launcher.automation;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.Automation;
import dev.drover.model.api.Schedule;
import dev.drover.model.api.Trigger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What fires an automation, as flags. */
final class FiringOptions {
  @Option(
      names = "--cron",
      paramLabel = "FIELDS",
      description = "Fire on this schedule, such as '30 2 * * MON-FRI'. Keep the quotes.")
  private @Nullable String cron;

  @Option(
      names = "--timezone",
      paramLabel = "ZONE",
      description = "The schedule's time zone, such as Europe/Berlin (default: UTC).")
  private @Nullable String timezone;

  @Option(
      names = "--trigger",
      paramLabel = "KIND",
      description =
          "Fire for each delivery of this kind, instead of on a schedule: generic, github, gitlab or gitea.")
  private Trigger.@Nullable Kind kind;

  @Option(
      names = "--when",
      paramLabel = "CEL",
      description = "Fire only for deliveries that meet this condition.")
  private @Nullable String when;

  /** Fails on a mistake in the flags, before anything is started. */
  void check() {
    if ((cron == null) == (kind == null)) {
      throw new UsageException("Pass either --cron FIELDS or --trigger KIND.");
    }
    if (cron == null && timezone != null) {
      throw new UsageException("--timezone is for a schedule, so pass it with --cron.");
    }
    if (kind == null && when != null) {
      throw new UsageException("--when filters deliveries, so pass it with --trigger.");
    }
  }

  Automation in(Automation automation) {
    return automation
        .withSchedule(cron == null ? null : new Schedule(cron, timezone))
        .withTrigger(kind == null ? null : Trigger.of(kind, when));
  }
}
