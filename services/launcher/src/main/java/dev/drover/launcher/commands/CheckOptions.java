package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.event.Verify;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The check that follows each turn, as flags. */
public final class CheckOptions {
  @Option(
      names = "--verify",
      paramLabel = "COMMAND",
      description =
          "A shell command that checks each turn. If it fails, the agent gets its output.")
  private @Nullable String command;

  @Option(
      names = "--attempts",
      paramLabel = "N",
      description = "How many checked turns a prompt may take (default: 3).")
  private @Nullable Integer attempts;

  @Option(
      names = "--verify-timeout",
      paramLabel = "TIME",
      description = "How long one run of the check may take (default: 15m).")
  private @Nullable Duration timeout;

  @Option(
      names = "--protect",
      paramLabel = "GLOB",
      description = "Fail the check if a path that matches has changed. Repeat it for more.")
  private List<String> protect = new ArrayList<>();

  /** Fails on a mistake in the flags of a session in that project, before anything is started. */
  public void check(@Nullable String project) {
    if (project == null || command != null) {
      over(null);
    }
  }

  /** The check of a new session. Without a command, the flags change that of its project. */
  public @Nullable Verify in(@Nullable String project, DroverClient client) {
    return project != null && command == null && areGiven()
        ? over(client.projects().get(project).verify())
        : over(null);
  }

  /** That check with the parts that are given, or null if none is. */
  public @Nullable Verify over(@Nullable Verify before) {
    if (!areGiven()) {
      return null;
    }
    if (attempts != null && (attempts < 1 || attempts > Verify.MAX_ATTEMPTS)) {
      throw new UsageException("--attempts must be from 1 to " + Verify.MAX_ATTEMPTS + ".");
    }
    Verify kept = before == null ? Verify.NONE : before;
    String run = command != null ? command : kept.command();
    if (run.isBlank()) {
      throw new UsageException("Give the check's command, such as --verify 'npm test'.");
    }
    return new Verify(
        run,
        attempts != null ? attempts : kept.attempts(),
        timeout != null ? timeout : kept.timeout(),
        protect.isEmpty() ? kept.protect() : List.copyOf(protect));
  }

  private boolean areGiven() {
    return command != null || attempts != null || timeout != null || !protect.isEmpty();
  }
}
