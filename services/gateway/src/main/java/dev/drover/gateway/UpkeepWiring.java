package dev.drover.gateway;

import dev.drover.gateway.batches.BatchWiring;
import dev.drover.gateway.control.LimitWaits;
import dev.drover.gateway.control.OrphanStopper;
import dev.drover.gateway.history.HistoryTrimmer;
import dev.drover.gateway.policy.PolicyEnforcer;
import dev.drover.gateway.retention.RetentionSweeper;
import dev.drover.gateway.sessions.SessionDeletion;

/**
 * Starts what no request asks for: policies' rulings, the end of orphans, waits for limits, sealing
 * and retention.
 */
final class UpkeepWiring {
  private final CoreParts core;

  UpkeepWiring(CoreParts core) {
    this.core = core;
  }

  void start(SessionDeletion removals, BatchWiring batches) {
    PolicyEnforcer enforcer =
        new PolicyEnforcer(
            core.context,
            core.replica,
            core.kafka.settings(),
            core.controller::owns,
            core.clock,
            core.faults);
    core.run(enforcer, enforcer::tick);
    OrphanStopper orphans =
        new OrphanStopper(core.replica, core.controller::owns, core.clock, core.faults);
    core.run(orphans, orphans::tick);
    LimitWaits waits =
        new LimitWaits(
            core.context,
            core.replica,
            core.kafka.settings(),
            core.controller::owns,
            core.clock,
            core.faults);
    core.run(waits, waits::tick);
    core.waker.watch(waits::hasWorkBefore);
    core.run(core.sealing, core.sealing::tick);
    core.resources
        .add(
            new RetentionSweeper(
                core.settings.retention(),
                core.context,
                core.replica,
                core.blobs,
                core.controller::owned,
                id -> removals.delete(id, "expired", "retention"),
                batches::attachments,
                new HistoryTrimmer(
                    core.settings.retention(),
                    core.replica,
                    core.historyLog,
                    core.sealing,
                    core.blobs.store()),
                core.clock,
                core.faults))
        .start();
  }
}
