package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * Tokens and money spent.
 *
 * @param model the model that was used
 * @param inputTokens input tokens that were not read from a cache
 * @param cachedTokens input tokens that were read from a cache
 * @param cacheWriteTokens tokens that were written to a cache
 * @param costUsd the cost in US dollars; absent if it is not known
 */
public record Usage(
    @Nullable String model,
    long inputTokens,
    long cachedTokens,
    long cacheWriteTokens,
    long outputTokens,
    @Nullable Double costUsd) {

  public static final Usage NONE = new Usage(null, 0, 0, 0, 0, null);

  /** The most tokens of one kind, and the most dollars, that one turn counts for. */
  private static final long MAX_TOKENS = 100_000_000_000L;

  private static final double MAX_COST_USD = 100_000;

  /**
   * This usage as one turn may count it. A figure that is too high becomes the limit, so it still
   * ends a budget. A negative count becomes 0, and a cost that is negative or no number becomes
   * absent. Events of earlier releases can hold any figure.
   */
  public Usage bounded() {
    return bounded(1);
  }

  /** As {@link #bounded()}, for the sum of so many turns. */
  public Usage bounded(long turns) {
    long mostTokens = (long) ((double) MAX_TOKENS * turns);
    return new Usage(
        model,
        within(inputTokens, mostTokens),
        within(cachedTokens, mostTokens),
        within(cacheWriteTokens, mostTokens),
        within(outputTokens, mostTokens),
        costUsd != null && costUsd >= 0
            ? Double.valueOf(Math.min(costUsd, MAX_COST_USD * turns))
            : null);
  }

  /**
   * The sum, under the later model's name. A negative figure adds nothing, and no count overflows.
   */
  public Usage plus(Usage later) {
    return new Usage(
        later.model != null ? later.model : model,
        sum(inputTokens, later.inputTokens),
        sum(cachedTokens, later.cachedTokens),
        sum(cacheWriteTokens, later.cacheWriteTokens),
        sum(outputTokens, later.outputTokens),
        costUsd == null && later.costUsd == null
            ? null
            : Double.valueOf(positive(costUsd) + positive(later.costUsd)));
  }

  /**
   * What this running total has gained on an earlier one. A total that went down has started again.
   */
  public Usage since(Usage earlier) {
    return outputTokens < earlier.outputTokens || inputTokens < earlier.inputTokens
        ? this
        : new Usage(
            model,
            inputTokens - earlier.inputTokens,
            Math.max(0, cachedTokens - earlier.cachedTokens),
            Math.max(0, cacheWriteTokens - earlier.cacheWriteTokens),
            outputTokens - earlier.outputTokens,
            null);
  }

  /** Those of every kind. */
  public long tokens() {
    return sum(sum(inputTokens, cachedTokens), sum(cacheWriteTokens, outputTokens));
  }

  public Usage withModel(@Nullable String name) {
    return new Usage(name, inputTokens, cachedTokens, cacheWriteTokens, outputTokens, costUsd);
  }

  private static long within(long tokens, long most) {
    return Math.max(0, Math.min(tokens, most));
  }

  private static long sum(long tokens, long more) {
    long sum = Math.max(0, tokens) + Math.max(0, more);
    return sum < 0 ? Long.MAX_VALUE : sum;
  }

  private static double positive(@Nullable Double cost) {
    return cost != null && cost > 0 ? cost : 0;
  }
}
