package dev.drover.model.event;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Tokens and money spent.
 *
 * @param inputTokens input that was not read from a cache
 * @param costUsd absent when the agent does not report it
 */
public record Usage(
    @Nullable String model,
    long inputTokens,
    long cachedTokens,
    long cacheWriteTokens,
    long outputTokens,
    @Nullable Double costUsd) {

  public static final Usage NONE = new Usage(null, 0, 0, 0, 0, null);

  /** The sum, under the later model's name. */
  public Usage plus(Usage later) {
    Double cost = later.costUsd;
    if (costUsd != null) {
      cost = costUsd + requireNonNullElse(cost, 0.0);
    }
    return new Usage(
        later.model != null ? later.model : model,
        inputTokens + later.inputTokens,
        cachedTokens + later.cachedTokens,
        cacheWriteTokens + later.cacheWriteTokens,
        outputTokens + later.outputTokens,
        cost);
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
    return inputTokens + cachedTokens + cacheWriteTokens + outputTokens;
  }

  public Usage withModel(@Nullable String name) {
    return new Usage(name, inputTokens, cachedTokens, cacheWriteTokens, outputTokens, costUsd);
  }
}
