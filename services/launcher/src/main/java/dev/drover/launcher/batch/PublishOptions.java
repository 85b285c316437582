package dev.drover.launcher.batch;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.BatchPublication;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a batch publishes the tasks that succeed, as flags. */
final class PublishOptions {
  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "Commit the work of each task that succeeds to this branch.")
  private @Nullable String branch;

  @Option(
      names = {"-m", "--message"},
      paramLabel = "TEXT",
      description = "The commit's message (default: the task's title, and the changed files).")
  private @Nullable String message;

  @Option(
      names = "--push",
      negatable = true,
      description = "Whether to push the branch (default: only that of a clone).")
  private @Nullable Boolean push;

  @Nullable BatchPublication publication() {
    if (branch == null && (message != null || Boolean.TRUE.equals(push))) {
      throw new UsageException("Pass --branch NAME: nothing is committed or pushed without one.");
    }
    return branch == null ? null : new BatchPublication(branch, message, push);
  }
}
