package dev.drover.gateway.ledger;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.SessionId;
import dev.drover.model.event.BudgetUse;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.BudgetWarning;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Writes {@code budget.warning} to the session whose spending takes a budget past 80%. The ledger
 * is marked only once the event is stored, and a warning that a crash has lost is given later to
 * any active session under that budget.
 */
final class BudgetWarnings {
  private static final int PERCENT = 80;

  /**
   * Time enough for the gateway that saw the spending to give its warning, and to store the mark.
   */
  private static final Duration OVERDUE = Duration.ofSeconds(10);

  private final SessionLog log;
  private final Ledger ledger;
  private final InstantSource clock;
  private final Faults faults;
  private final Runnable storeMarks;
  private final Set<String> inFlight = new HashSet<>();
  private final Map<String, Instant> dueSince = new HashMap<>();

  BudgetWarnings(
      SessionLog log, Ledger ledger, Runnable storeMarks, InstantSource clock, Faults faults) {
    this.log = log;
    this.ledger = ledger;
    this.storeMarks = storeMarks;
    this.clock = clock;
    this.faults = faults;
  }

  void give(SessionId session, List<BudgetUse> uses) {
    uses.stream().filter(use -> use.percent() >= PERCENT).forEach(use -> give(session, use));
  }

  void giveOverdue(Stream<Session> sessions, TeamBudgets budgets) {
    Instant now = clock.instant();
    Set<String> due = new HashSet<>();
    sessions.forEach(
        session ->
            budgets.usesOf(SessionOwner.of(session)).stream()
                .filter(use -> use.percent() >= PERCENT)
                .forEach(
                    use -> {
                      String mark = Marks.warned(use);
                      if (due.add(mark)
                          && !now.isBefore(
                              dueSince.computeIfAbsent(mark, first -> now).plus(OVERDUE))) {
                        give(session.id(), use);
                      }
                    }));
    dueSince.keySet().retainAll(due);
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
                storeMarks.run();
              }
            });
  }
}
