package dev.drover.gateway.control;

import dev.drover.gateway.ledger.Ledger;
import dev.drover.gateway.ledger.TeamBudgets;
import dev.drover.model.usage.Prices;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.settings.StoredSettings;
import java.time.Instant;

/** All that a controller decides by, other than the session, the fleet and the time. */
public record ClusterRules(
    IdleTimeouts idleTimeouts, Prices prices, StoredSettings stored, Ledger ledger) {
  TeamBudgets budgetsAt(Instant now) {
    return new TeamBudgets(stored.teams(), ledger, now);
  }
}
