package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * A pull request that a session has opened.
 *
 * @param branch the branch that the session publishes to
 * @param base the branch that it is to be merged into
 * @param state the state that Drover last saw. Drover looks at each publish, and while it follows
 *     the pull request.
 * @param commit the latest commit that the session pushed
 * @param followed its failed checks, review comments and conflicts go back to the session
 * @param rounds how many times feedback has gone back to the session since following began.
 *     Following ends at ten.
 * @param waitsFor a sentence on what following waits for
 * @param endReason a sentence on why following has ended
 */
public record PullRequestView(
    String url,
    long number,
    String branch,
    String base,
    State state,
    String commit,
    boolean followed,
    int rounds,
    @Nullable String waitsFor,
    @Nullable String endReason) {
  public static final int MAX_ROUNDS = 10;

  /** A closed pull request was not merged. */
  public enum State {
    OPEN,
    MERGED,
    CLOSED
  }
}
