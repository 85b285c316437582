package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * How a batch publishes each task that has succeeded and changed something.
 *
 * @param branch gets the item's key if there are items, and its agent if there are several
 * @param message by default the task's title and a list of the changed files
 * @param push by default a clone's branch is pushed, and any other stays in its repository
 * @param pullRequest opens one for each branch, which is then pushed. A batch follows none.
 */
public record BatchPublication(
    String branch,
    @Nullable String message,
    @Nullable Boolean push,
    @Nullable PullRequestOptions pullRequest) {
  /** One with no pull requests. */
  public BatchPublication(String branch, @Nullable String message, @Nullable Boolean push) {
    this(branch, message, push, null);
  }
}
