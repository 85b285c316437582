package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the session's work as a commit on a branch.
 *
 * @param branch the branch to commit to
 * @param message the commit message for whatever the agent has not committed; by default the
 *     session's title and a list of the changed files
 * @param push also push the branch to {@code origin}
 * @param replace drop what this session published to the branch before, as is needed after a rebase
 *     or an amend. It never drops a commit that someone else put there.
 * @param pullRequest opens a pull request from the branch, or updates the session's own. It implies
 *     {@code push}.
 */
public record Publication(
    String branch,
    @Nullable String message,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean push,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean replace,
    @Nullable PullRequestOptions pullRequest) {
  public Publication {
    push = push || pullRequest != null;
  }

  /** One with no pull request. */
  public Publication(String branch, @Nullable String message, boolean push, boolean replace) {
    this(branch, message, push, replace, null);
  }

  /** One that only adds to the branch. */
  public Publication(String branch, @Nullable String message, boolean push) {
    this(branch, message, push, false);
  }
}
