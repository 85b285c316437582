package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.PullRequestOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of a pull request that every command which publishes has. */
public final class PullRequestFlags {
  @Option(
      names = "--pr",
      description = "Push the branch, and open a pull request or update the one that exists.")
  private boolean wanted;

  @Option(
      names = "--body",
      paramLabel = "TEXT",
      description = "The pull request's description (default: the agent's summary).")
  private @Nullable String body;

  @Option(
      names = "--base",
      paramLabel = "BRANCH",
      description =
          "The branch that the pull request merges into (default: the branch that the work started from).")
  private @Nullable String base;

  @Option(names = "--draft", description = "Open it as a draft.")
  private boolean draft;

  /** Absent unless a pull request is asked for. {@code --draft} and following imply one. */
  public @Nullable PullRequestOptions options(@Nullable String title, boolean follow) {
    boolean isMeant = wanted || draft || follow;
    if (!isMeant && (title != null || body != null || base != null)) {
      throw new UsageException(
          "Pass --pr: a title, a body and a base are those of a pull request.");
    }
    return isMeant ? new PullRequestOptions(title, body, base, draft, follow) : null;
  }
}
