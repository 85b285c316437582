package dev.drover.gateway.control;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Durations;
import dev.drover.model.Text;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.Optional;

/** Holds a session against its budget. Pure. */
public final class Budgets {
  private static final String EXCEEDED = "budget_exceeded";

  private Budgets() {}

  /** Whether the session may run only where its tokens are counted during a turn. */
  static boolean needsMetering(Settings settings) {
    Budget budget = settings.budget();
    return budget != null && (budget.tokens() != null || budget.costUsd() != null);
  }

  /** Why the session may do no more work, if it may not. */
  public static Optional<Failure> breach(Session session, Prices prices, Instant now) {
    Budget budget = session.settings().budget();
    if (budget == null) {
      return Optional.empty();
    }
    long tokens = session.usage().tokens();
    if (budget.tokens() != null && tokens >= budget.tokens()) {
      return spent(tokens + " tokens", budget.tokens());
    }
    if (budget.time() != null && session.workedAt(now).compareTo(budget.time()) >= 0) {
      return spent("all of the time", Durations.format(budget.time()));
    }
    return budget.costUsd() == null
        ? Optional.empty()
        : breachOfCost(session, budget.costUsd(), prices);
  }

  private static Optional<Failure> breachOfCost(Session session, double limit, Prices prices) {
    double cost = requireNonNullElse(prices.total(session.spending()).costUsd(), 0.0);
    if (cost >= limit) {
      return spent(dollars(cost), dollars(limit));
    }
    return session
        .runningSpend()
        .filter(line -> prices.total(line).unpricedTokens() > 0)
        .map(
            line ->
                new Failure(
                    "budget_unenforceable",
                    "The model '%s' has no price, so the budget cannot be kept. Add it to 'prices' in drover.yaml."
                        .formatted(Text.oneLine(String.valueOf(line.usage().model()), 100))));
  }

  private static Optional<Failure> spent(String used, Object limit) {
    return Optional.of(
        new Failure(
            EXCEEDED,
            "The session has used %s of its budget of %s. To go on, raise it with 'drover set', or fork the session."
                .formatted(used, limit)));
  }

  private static String dollars(double amount) {
    return "$"
        + BigDecimal.valueOf(amount).round(new MathContext(6)).stripTrailingZeros().toPlainString();
  }
}
