package dev.drover.worker.usage;

import dev.drover.model.event.Usage;
import org.jspecify.annotations.Nullable;

/**
 * One turn's usage, as the proxy counts it and as the agent reports it. Both tell of the same
 * calls, so the higher figure counts, and never their sum. Not thread-safe.
 */
public final class TurnUsage {
  /** An agent's cost stands if its tokens are this share of the turn's. Agents omit small calls. */
  private static final double COVERED_SHARE = 0.9;

  private Usage counted = Usage.NONE;
  private Usage largestCall = Usage.NONE;
  private Usage lastReport = Usage.NONE;
  private Usage highestReport = Usage.NONE;

  /** Adds a call that the proxy has seen. */
  public void count(Usage call) {
    counted = counted.plus(call);
    if (call.model() != null && call.tokens() > largestCall.tokens()) {
      largestCall = call;
    }
  }

  /** Takes what the agent says that the turn has spent so far. */
  public void report(Usage sofar) {
    lastReport = sofar;
    if (sofar.tokens() >= highestReport.tokens()) {
      highestReport = sofar;
    }
  }

  public boolean hasCalls() {
    return counted.tokens() > 0;
  }

  public boolean hasReportedTokens() {
    return highestReport.tokens() > 0;
  }

  /**
   * Prices are listed under the names that agents and users give. A reply often has a longer name,
   * with a date, so it is the last resort.
   */
  public Usage total(@Nullable String knownModel) {
    Usage most = highestReport.tokens() >= counted.tokens() ? highestReport : counted;
    // An agent that gives a cost and no tokens at all is not known to have left anything out.
    boolean costCovers =
        !hasReportedTokens() || lastReport.tokens() >= COVERED_SHARE * most.tokens();
    return new Usage(
            knownModel != null ? knownModel : largestCall.model(),
            most.inputTokens(),
            most.cachedTokens(),
            most.cacheWriteTokens(),
            most.outputTokens(),
            costCovers ? lastReport.costUsd() : null)
        .bounded();
  }
}
