package dev.drover.gateway.control;

import dev.drover.gateway.ledger.Ledger;
import dev.drover.model.usage.Prices;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.settings.StoredSettings;

/** A cluster's rules, for tests. */
final class TestRules {
  static final ClusterRules DEFAULT = of(IdleTimeouts.DEFAULT, StoredSettings.EMPTY);

  private TestRules() {}

  static ClusterRules of(IdleTimeouts timeouts, StoredSettings stored) {
    return new ClusterRules(timeouts, Prices.NONE, stored, new Ledger(Prices.NONE));
  }
}
