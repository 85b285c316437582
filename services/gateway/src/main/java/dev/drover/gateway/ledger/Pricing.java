package dev.drover.gateway.ledger;

import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Spend;
import dev.drover.model.usage.Totals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a session is charged. Some agents say what a turn cost only at its end, and never
 * if it is cut short. So tokens with no price are charged at their agent's average, until the real
 * cost replaces that estimate.
 */
final class Pricing {
  /**
   * @param estimatedMicroUsd what stands charged afterwards for tokens with no price
   */
  record Increase(Amount amount, long estimatedMicroUsd) {}

  private final Prices prices;
  private final Map<String, Amount> pricedByAgent = new HashMap<>();

  Pricing(Prices prices) {
    this.prices = prices;
  }

  /** Adds the lines to their agents' averages, or with a {@code sign} of -1 takes them out. */
  void learn(List<Spend> lines, int sign) {
    for (Spend line : lines) {
      Totals totals = prices.total(line);
      if (totals.costUsd() != null) {
        pricedByAgent.merge(line.agent(), Amount.of(totals).times(sign), Amount::plus);
        pricedByAgent.remove(line.agent(), Amount.ZERO);
      }
    }
  }

  boolean canPrice(String agent, @Nullable String model) {
    return pricedByAgent.containsKey(agent) || prices.of(model).isPresent();
  }

  long unpricedTokens(List<Spend> lines) {
    return prices.total(lines).unpricedTokens();
  }

  /** Both sides get today's prices, so a changed price charges nothing for the past. */
  Increase between(List<Spend> before, long estimated, List<Spend> after, String agent) {
    long was = unpricedTokens(before);
    long is = unpricedTokens(after);
    long estimate =
        is < was
            ? Math.round((double) estimated * is / was)
            : estimated + Math.round((is - was) * microUsdPerToken(agent));
    Amount priced = Amount.of(prices.total(after)).plus(Amount.of(prices.total(before)).times(-1));
    return new Increase(priced.plus(new Amount(0, estimate - estimated)), estimate);
  }

  private double microUsdPerToken(String agent) {
    Amount priced = pricedByAgent.getOrDefault(agent, Amount.ZERO);
    return priced.tokens() == 0 ? 0 : (double) priced.microUsd() / priced.tokens();
  }
}
