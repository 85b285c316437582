package dev.drover.gateway.monitor;

import static dev.drover.gateway.api.Operation.Trait.DIAGNOSES;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;

import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.api.Health;

/** Monitoring. A gateway's problems and metrics. */
public final class MonitorOperations {
  /** Metrics in Prometheus's text format. */
  public record Scrape(String text) {}

  static final Operation<NoFields, Health> STATUS =
      Operation.get("status", "/v1/status", NoFields.class, Health.class)
          .summary("List this gateway's problems")
          .needs(Right.SIGNED_IN)
          .traits(DIAGNOSES)
          .withoutRpc()
          .handledBy(Monitor.class, (monitor, in, call) -> monitor.status());

  public static final Operation<NoFields, Scrape> METRICS =
      Operation.get("metrics", "/metrics", NoFields.class, Scrape.class)
          .summary("Get this gateway's metrics")
          .needs(Right.SIGNED_IN)
          .traits(DIAGNOSES, IGNORES_UNKNOWN_FIELDS)
          .produces("text/plain")
          .withoutRpc()
          .handledBy(Monitor.class, (monitor, in, call) -> monitor.scrape().map(Scrape::new));

  private MonitorOperations() {}
}
