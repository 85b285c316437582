package dev.drover.gateway.sessions;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.control.Budgets;
import dev.drover.model.Durations;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.Dollars;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a budget that an admin has put on a session bind everyone else. Pure. */
final class AdminBudgets {
  private AdminBudgets() {}

  /** The settings once that caller has set their budget. Throws if the caller may not. */
  static Settings setBy(Caller caller, Settings settings) {
    Budget wanted = settings.budget();
    if (caller.isAdmin()) {
      return Records.with(
          settings, "options", settings.options().toBuilder().adminBudget(wanted).build());
    }
    Budget most = settings.options().adminBudget();
    if (most != null) {
      Budget given = requireNonNullElse(wanted, Budget.NONE);
      checkWithin(given.tokens(), most.tokens(), tokens -> tokens + " tokens");
      checkWithin(given.costUsd(), most.costUsd(), Dollars::format);
      checkWithin(given.time(), most.time(), Durations::format);
    }
    return settings;
  }

  /** A fork counts from zero, so it would be a way past a budget that is used up. */
  static void checkFork(Caller caller, Session original, Prices prices, Instant now) {
    Budget most = original.settings().options().adminBudget();
    if (most != null
        && !caller.isAdmin()
        && Budgets.breach(original, most, prices, now).isPresent()) {
      throw ErrorCode.BUDGET_EXCEEDED.exception(
          "The session has used up the budget that an admin set, so only an admin can fork it.");
    }
  }

  private static <T extends Comparable<T>> void checkWithin(
      @Nullable T given, @Nullable T most, Function<T, String> describe) {
    if (most != null && (given == null || given.compareTo(most) > 0)) {
      throw ErrorCode.REQUIREMENT_UNMET.exception(
          "An admin has limited this session to %s. Only an admin can raise or remove that limit."
              .formatted(describe.apply(most)));
    }
  }
}
