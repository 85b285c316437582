package dev.drover.launcher.broker;

import com.yammer.metrics.core.Metric;
import com.yammer.metrics.core.MetricName;
import com.yammer.metrics.core.MetricsRegistryListener;
import com.yammer.metrics.core.Stoppable;
import java.util.regex.Pattern;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;
import org.apache.kafka.server.util.ShutdownableThread;

/**
 * The timers of Kafka's features that a private broker never uses. No setting turns them off, and
 * together they wake the process sixty times a second.
 */
final class UnusedTimers {
  /** Those of share groups, tiered storage, ACLs and clients' telemetry. */
  private static final Pattern THREADS =
      Pattern.compile(
          "(share-.*|client-metrics)-reaper|ExpirationReaper-\\d+-(ShareFetch|Remote.*|AlterAcls)");

  private UnusedTimers() {}

  /** Call it once the broker has started. Its shutdown then finds these threads ended. */
  static void stop() {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread instanceof ShutdownableThread timer
          && THREADS.matcher(timer.getName()).matches()) {
        timer.initiateShutdown();
      }
    }
    KafkaYammerMetrics.defaultRegistry().addListener(new MeterStopper());
  }

  /** A meter's timer only updates its moving averages, which nothing here reports. */
  private static final class MeterStopper implements MetricsRegistryListener {
    @Override
    public void onMetricAdded(MetricName name, Metric metric) {
      if (metric instanceof Stoppable meter) {
        meter.stop();
      }
    }

    @Override
    public void onMetricRemoved(MetricName name) {}
  }
}
