package dev.drover.model.usage;

import dev.drover.model.event.Usage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What models cost, for agents that count only tokens.
 *
 * @param models by name. One that ends in {@code *} is for all that start so, and the longest wins.
 */
public record Prices(Map<String, Price> models) {
  public static final Prices NONE = new Prices(Map.of());

  /** US dollars for a million tokens of each kind. */
  public record Price(double input, double cached, double cacheWrite, double output) {
    double of(Usage usage) {
      return (usage.inputTokens() * input
              + usage.cachedTokens() * cached
              + usage.cacheWriteTokens() * cacheWrite
              + usage.outputTokens() * output)
          / 1e6;
    }
  }

  public Optional<Price> of(@Nullable String model) {
    if (model == null) {
      return Optional.empty();
    }
    return Optional.ofNullable(models.get(model))
        .or(
            () ->
                models.keySet().stream()
                    .filter(
                        name ->
                            name.endsWith("*")
                                && model.startsWith(name.substring(0, name.length() - 1)))
                    .max(Comparator.comparingInt(String::length))
                    .map(models::get));
  }

  /** The agent's own figure counts where it has given one. */
  public Totals total(Spend line) {
    Usage usage = line.usage();
    Double cost =
        line.hasCost()
            ? usage.costUsd()
            : of(usage.model())
                .filter(price -> usage.tokens() > 0)
                .map(price -> price.of(usage))
                .orElse(null);
    return Totals.of(line.turns(), usage, cost);
  }

  public Totals total(List<Spend> ledger) {
    return ledger.stream().map(this::total).reduce(Totals.NONE, Totals::plus);
  }
}
