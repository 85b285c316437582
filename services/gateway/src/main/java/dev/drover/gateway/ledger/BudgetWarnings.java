package dev.drover.gateway.ledger;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.SessionId;
import dev.drover.model.event.BudgetUse;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.BudgetWarning;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes {@code budget.warning} to the session whose spending takes a budget past 80%. The ledger
 * is marked only once the event is stored, so a crash can repeat a warning but not lose it.
 */
final class BudgetWarnings {
  private static final int PERCENT = 80;

  private final SessionLog log;
  private final Ledger ledger;
  private final InstantSource clock;
  private final Faults faults;
  private final Set<String> inFlight = new HashSet<>();

  BudgetWarnings(SessionLog log, Ledger ledger, InstantSource clock, Faults faults) {
    this.log = log;
    this.ledger = ledger;
    this.clock = clock;
    this.faults = faults;
  }

  void give(SessionId session, List<BudgetUse> uses) {
    uses.stream().filter(use -> use.percent() >= PERCENT).forEach(use -> give(session, use));
  }

  private void give(SessionId session, BudgetUse use) {
    String mark = Marks.warned(use);
    if (ledger.marks().has(mark) || !inFlight.add(mark)) {
      return;
    }
    Futures.attempt(
            () ->
                log.append(
                    Event.of(
                        session,
                        clock.instant(),
                        new BudgetWarning(use, TeamBudgets.describe(use)))))
        .onComplete(
            outcome -> {
              inFlight.remove(mark);
              if (outcome.failed()) {
                faults.retrying(BudgetWarnings.class, session, outcome.cause());
              } else if (outcome.result().rejection() == null) {
                ledger.marks().add(mark, clock.instant());
              }
            });
  }
}
