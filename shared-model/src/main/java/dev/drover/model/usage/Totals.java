package dev.drover.model.usage;

import dev.drover.model.event.Usage;
import org.jspecify.annotations.Nullable;

/**
 * What several turns have spent together.
 *
 * @param turns how many turns
 * @param inputTokens input tokens that were not read from a cache
 * @param cachedTokens input tokens that were read from a cache
 * @param cacheWriteTokens tokens that were written to a cache
 * @param costUsd the cost of the turns that have a price, in US dollars; absent if none has
 * @param unpricedTurns how many turns the cost leaves out, because their model has no price or
 *     their agent counted nothing
 * @param unpricedTokens the tokens of those turns
 */
public record Totals(
    long turns,
    long inputTokens,
    long cachedTokens,
    long cacheWriteTokens,
    long outputTokens,
    @Nullable Double costUsd,
    long unpricedTurns,
    long unpricedTokens) {
  public static final Totals NONE = new Totals(0, 0, 0, 0, 0, null, 0, 0);

  public Totals {
    // Sums of doubles gather noise in their last digits.
    costUsd = costUsd == null ? null : Math.rint(costUsd * 1e10) / 1e10;
  }

  static Totals of(long turns, Usage usage, @Nullable Double cost) {
    return new Totals(
        turns,
        usage.inputTokens(),
        usage.cachedTokens(),
        usage.cacheWriteTokens(),
        usage.outputTokens(),
        cost,
        cost == null ? turns : 0,
        cost == null ? usage.tokens() : 0);
  }

  public Totals plus(Totals more) {
    Usage sum = asUsage(null).plus(more.asUsage(null));
    return new Totals(
        turns + more.turns,
        sum.inputTokens(),
        sum.cachedTokens(),
        sum.cacheWriteTokens(),
        sum.outputTokens(),
        sum.costUsd(),
        unpricedTurns + more.unpricedTurns,
        unpricedTokens + more.unpricedTokens);
  }

  public Usage asUsage(@Nullable String model) {
    return new Usage(model, inputTokens, cachedTokens, cacheWriteTokens, outputTokens, costUsd);
  }
}
