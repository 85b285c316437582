package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * How a batch publishes each task that has succeeded and changed something.
 *
 * @param branch the branch's name. The item's key is added if there are items, and the agent if
 *     there are several.
 * @param message by default the task's title and a list of the changed files
 * @param push by default a clone's branch is pushed, and any other stays in its repository
 * @param pullRequest opens a pull request for each branch, which is then pushed. A batch does not
 *     follow its pull requests.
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
