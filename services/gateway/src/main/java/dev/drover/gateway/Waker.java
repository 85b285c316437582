package dev.drover.gateway;

import dev.drover.gateway.api.Operation;
import dev.drover.gateway.automations.AutomationQueries;
import dev.drover.gateway.batches.BatchQueries;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Waiter;
import dev.drover.gateway.monitor.MonitorOperations;
import dev.drover.gateway.pullrequests.PullRequestQueries;
import dev.drover.gateway.reports.GatewayInfo;
import dev.drover.gateway.reports.Reports;
import dev.drover.gateway.sessions.EventQueries;
import dev.drover.gateway.sessions.SessionQueries;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.turns.TurnQueries;
import dev.drover.gateway.workspace.RequestControls;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.pace.Pace;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Keeps the process awake while the gateway has work, and wakes it for a change of the log or a
 * request. Use it on the event loop.
 */
final class Waker implements SessionLog.Listener {
  /** The next round of rest, and time to spare for one that comes late. */
  private static final Duration HORIZON = Pace.ROUND.plusSeconds(5);

  private static final Duration REPORTS_PATIENCE = Duration.ofSeconds(1);

  /** What an open dashboard or a script asks again and again, and no timer has a part in. */
  private static final Set<Class<?>> ANSWERED_AT_REST =
      Set.of(
          SessionQueries.class,
          EventQueries.class,
          TurnQueries.class,
          BatchQueries.class,
          AutomationQueries.class,
          PullRequestQueries.class,
          Reports.class,
          GatewayInfo.class,
          RequestControls.class);

  private final Pace pace;
  private final Supplier<Fleet> fleet;
  private final FleetDirectory directory;
  private final Waiter waiter;
  private final InstantSource clock;
  private final List<Predicate<Instant>> parts = new ArrayList<>();
  private Future<Void> freshReports = Future.succeededFuture();

  Waker(
      Pace pace,
      Supplier<Fleet> fleet,
      FleetDirectory directory,
      Waiter waiter,
      InstantSource clock) {
    this.pace = pace;
    this.fleet = fleet;
    this.directory = directory;
    this.waiter = waiter;
    this.clock = clock;
  }

  /** {@code hasWorkBefore} says whether a part needs its timer before that time. */
  void watch(Predicate<Instant> hasWorkBefore) {
    parts.add(hasWorkBefore);
  }

  @Override
  public void onChange(Change change) {
    pace.wake();
  }

  void tick() {
    Instant horizon = clock.instant().plus(HORIZON);
    boolean idle = false;
    try {
      idle = !pace.mayRest() || parts.stream().noneMatch(part -> part.test(horizon));
    } finally {
      // Also if a part throws, so that one session's data costs no other its deadline.
      if (!idle) {
        pace.wake();
      }
    }
  }

  /**
   * Completes once the operation may run. What the worker last said of its agents may be a round
   * old, so a request that ends a rest waits for the heartbeats that waking sends.
   */
  Future<Void> readyFor(Operation<?, ?> operation) {
    if (!pace.mayRest() || isAnsweredAtRest(operation)) {
      return Future.succeededFuture();
    }
    if (pace.wake()) {
      long allHeard =
          fleet.get().position()
              + fleet.get().members().stream()
                  .filter(member -> member.presence() != Member.Presence.LOST)
                  .count();
      freshReports =
          waiter.until(
              () -> fleet.get().position() >= allHeard && directory.catalog().isCurrent(),
              REPORTS_PATIENCE);
    }
    return freshReports;
  }

  private static boolean isAnsweredAtRest(Operation<?, ?> operation) {
    Operation.Handler<?, ?, ?> handler = operation.handler();
    return operation.equals(MonitorOperations.METRICS)
        || (handler != null && ANSWERED_AT_REST.contains(handler.feature()));
  }
}
