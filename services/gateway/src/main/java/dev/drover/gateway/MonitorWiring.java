package dev.drover.gateway;

import dev.drover.gateway.audit.AuditTopic;
import dev.drover.gateway.automations.AutomationWiring;
import dev.drover.gateway.history.SealingSchedule;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.monitor.Monitor;
import dev.drover.gateway.monitor.StorageHealth;
import dev.drover.gateway.monitor.TurnSpans;
import dev.drover.gateway.setup.Setup;
import dev.drover.gateway.webhook.WebhookDispatcher;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.TracingSettings;

/** Makes the gateway's monitor, and gives it the gauges and the problems of the other parts. */
final class MonitorWiring {
  private final CoreParts core;

  MonitorWiring(CoreParts core) {
    this.core = core;
  }

  Monitor monitor(
      LogHealth logHealth,
      StorageHealth storage,
      WebhookDispatcher dispatcher,
      Setup setup,
      AutomationWiring automations) {
    Monitor monitor =
        new Monitor(
            core.settings.id(),
            core.context,
            core.replica,
            core.replica.meter()::records,
            core.replica::lag,
            logHealth::problem,
            core.fanout,
            core.directory,
            storage,
            core.clock);
    TracingSettings tracing = core.settings.tracing();
    monitor.observeTurns(
        core.controller::owns,
        tracing == null
            ? null
            : core.resources.add(
                new TurnSpans(tracing, core.settings.id(), core.settings.version())));
    monitor.gauge(
        "drover.webhook.longest.wait.seconds",
        "Of the webhooks' messages that are pending now",
        () -> dispatcher.longestWait().toSeconds());
    monitor.gauge(
        "drover.resting",
        "1 while this process has slowed its timers, as nothing runs",
        () -> core.kafka.cluster().pace().isResting() ? 1 : 0);
    monitor.gauge(
        "drover.unsealed.records",
        "Records of the log after the partitions' latest cuts",
        core.sealing::unsealedRecords);
    monitor.gauge(
        "drover.limit.waits",
        "Sessions that wait for a provider's limit",
        () ->
            core.replica.active().values().stream()
                .filter(session -> session.limitWait().isPresent())
                .count());
    monitor.gauge(
        "drover.automations.paused",
        "Automations that failures have paused",
        automations::countPaused);
    monitor.gauge(
        "drover.automation.open.runs",
        "Runs of automations that wait or are at work",
        automations::countOpenRuns);
    monitor.history(core.sealing::status);
    monitor.problem(SealingSchedule.MISMATCH, core.sealing::mismatch);
    monitor.problem(ErrorCode.HISTORY_MISSING.toString(), core.replica::missingHistory);
    monitor.problem("keyset_mismatch", setup::keysetProblem);
    monitor.problem(AuditTopic.PROBLEM, core.kafka.audit()::problem);
    monitor.problem(Faults.PROBLEM, core.faults::problem);
    return monitor;
  }
}
