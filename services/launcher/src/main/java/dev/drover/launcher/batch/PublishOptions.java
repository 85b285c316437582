package dev.drover.launcher.batch;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.commands.PullRequestFlags;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Ids;
import dev.drover.model.api.BatchPublication;
import dev.drover.model.api.NewBatch;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.json.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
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

  @Mixin private PullRequestFlags pullRequest = new PullRequestFlags();

  @Option(
      names = "--pr-title",
      paramLabel = "TEXT",
      description = "The pull requests' title (default: each task's).")
  private @Nullable String title;

  void check() {
    boolean opens = pullRequest.options(title, false) != null;
    if (!opens && branch == null && (message != null || Boolean.TRUE.equals(push))) {
      throw new UsageException("Pass --branch NAME: nothing is committed or pushed without one.");
    }
    if (opens && Boolean.FALSE.equals(push)) {
      throw new UsageException("A pull request needs its branch pushed. Leave out --no-push.");
    }
  }

  /** With no branch, one is named after the task, so a second run opens no second pull request. */
  @Nullable BatchPublication publication(NewBatch batch) {
    PullRequestOptions options = pullRequest.options(title, false);
    if (branch == null && options == null) {
      return null;
    }
    return new BatchPublication(
        requireNonNullElse(branch, "drover/" + Ids.digest(Json.text(batch.task())).substring(0, 8)),
        message,
        push,
        options);
  }
}
