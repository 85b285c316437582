package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.event.Delegation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether a new session's agent may dispatch tasks, as flags. */
final class DelegationOptions {
  @Option(names = "--delegate", description = "Let the agent dispatch tasks to other agents.")
  private boolean delegate;

  @Option(
      names = "--max-depth",
      paramLabel = "N",
      description =
          "Let the agent delegate, through at most this many generations of tasks (default: 1).")
  private @Nullable Integer depth;

  @Option(
      names = "--max-children",
      paramLabel = "N",
      description = "Let the agent delegate at most this many tasks (default: 20).")
  private @Nullable Integer children;

  @Nullable Delegation limits() {
    try {
      return delegate || depth != null || children != null ? new Delegation(depth, children) : null;
    } catch (IllegalArgumentException e) {
      throw new UsageException("--max-depth and --max-children must be at least 1.");
    }
  }
}
