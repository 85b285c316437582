package dev.drover.gateway.forge;

import org.jspecify.annotations.Nullable;

/**
 * One run of a CI job, or one status of a commit.
 *
 * @param id new for each run
 * @param summary what it says of its result
 * @param url its page
 * @param job names its log to the forge that gave it
 */
public record CheckRun(
    String id,
    String name,
    State state,
    @Nullable String summary,
    @Nullable String url,
    @Nullable String job) {
  public enum State {
    PENDING,
    PASSED,
    FAILED,
    /** It has ended with no verdict: it was skipped or cancelled, is manual, or may fail. */
    NEUTRAL
  }
}
