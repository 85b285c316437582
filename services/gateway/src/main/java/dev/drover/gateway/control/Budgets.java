package dev.drover.gateway.control;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.model.Durations;
import dev.drover.model.Text;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.Dollars;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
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
    return Optional.ofNullable(session.settings().budget())
        .flatMap(budget -> breach(session, budget, prices, now));
  }

  /** As if the session had that budget. */
  public static Optional<Failure> breach(
      Session session, Budget budget, Prices prices, Instant now) {
    long tokens = session.usage().tokens();
    if (budget.tokens() != null && tokens >= budget.tokens()) {
      return spent(session, tokens + " tokens", budget.tokens());
    }
    if (budget.time() != null && session.workedAt(now).compareTo(budget.time()) >= 0) {
      return spent(session, "all of the time", Durations.format(budget.time()));
    }
    return budget.costUsd() == null
        ? Optional.empty()
        : breachOfCost(session, budget.costUsd(), prices);
  }

  private static Optional<Failure> breachOfCost(Session session, double limit, Prices prices) {
    double cost = requireNonNullElse(prices.total(session.spending()).costUsd(), 0.0);
    if (cost >= limit) {
      return spent(session, Dollars.format(cost), Dollars.format(limit));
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

  private static Optional<Failure> spent(Session session, String used, Object limit) {
    return Optional.of(
        new Failure(
            EXCEEDED,
            "The session has used %s of its budget of %s. %s"
                .formatted(used, limit, adviceFor(session))));
  }

  private static String adviceFor(Session session) {
    Settings settings = session.settings();
    if (settings.options().adminBudget() != null && !session.by().equals(Caller.ROOT.name())) {
      return "Only an admin can raise it past what an admin set.";
    }
    return settings.task() != null && settings.task().batch() != null
        ? "To go on, retry its batch with a larger budget, or fork the task."
        : "To go on, raise it with 'drover set', or fork the session.";
  }
}
