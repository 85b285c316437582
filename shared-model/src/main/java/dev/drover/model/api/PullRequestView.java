package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * A pull request that a session has opened.
 *
 * @param state as Drover last saw it. It looks at each publish, and while it follows.
 * @param commit the latest that the session has pushed to it
 * @param followed its failed checks, review comments and conflicts go back to the session
 * @param rounds how often they have, since following began. It ends at ten.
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
