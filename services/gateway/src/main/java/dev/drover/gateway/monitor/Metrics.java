package dev.drover.gateway.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.event.Check;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Usage;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.config.MeterFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gateway's meters. No label holds a session, a user or a model, so their number is bounded.
 */
final class Metrics {
  private static final int MAX_AGENTS = 100;
  private static final Duration[] BUCKETS =
      LongStream.of(50, 250, 1000, 2500, 5000, 15_000, 60_000, 300_000, 1_800_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final Counter failovers;
  private final Counter records;
  private final Map<List<String>, AtomicLong> gauges = new HashMap<>();

  Metrics(MeterRegistry registry) {
    this.registry = registry;
    registry
        .config()
        .meterFilter(
            MeterFilter.maximumAllowableTags("drover", "agent", MAX_AGENTS, MeterFilter.deny()));
    failovers =
        Counter.builder("drover.failovers")
            .description("Sessions that lost their worker")
            .register(registry);
    records =
        Counter.builder("drover.records")
            .description("Records of the log that this gateway has read")
            .register(registry);
  }

  static String labelOf(Enum<?> status) {
    return status.name().toLowerCase(Locale.ROOT);
  }

  /** {@code turn} is absent if it began before this gateway did. */
  void count(String agent, @Nullable ObservedTurn turn, TurnCompleted completed, Instant end) {
    Tags tags = Tags.of("agent", agent);
    Counter.builder("drover.turns")
        .description("Prompts that have ended")
        .tags(tags)
        .tag("status", labelOf(completed.status()))
        .register(registry)
        .increment();
    Failure error = completed.error();
    // Every kind is there from the start, as a rate misses the first count of a new series.
    for (Failure.Kind kind : Failure.Kind.values()) {
      Counter.builder("drover.provider.failures")
          .description("Turns that a model's provider has ended")
          .tags(tags)
          .tag("kind", kind.toString())
          .register(registry)
          .increment(error != null && error.kind() == kind ? 1 : 0);
    }
    countCheck(tags, turn, completed.check(), end);
    Usage usage = requireNonNullElse(completed.usage(), Usage.NONE).bounded();
    Map.of(
            "input",
            usage.inputTokens(),
            "cached",
            usage.cachedTokens(),
            "cache_write",
            usage.cacheWriteTokens(),
            "output",
            usage.outputTokens())
        .forEach(
            (kind, tokens) ->
                Counter.builder("drover.tokens")
                    .description("Tokens of finished turns")
                    .tags(tags)
                    .tag("kind", kind)
                    .register(registry)
                    .increment((double) tokens));
    if (turn != null && turn.started != null) {
      time(
          "drover.queue.wait",
          "From a prompt to the start of its turn",
          tags,
          turn.submitted,
          turn.started);
      time("drover.turn.duration", "From the start of a turn to its end", tags, turn.started, end);
      if (turn.firstToken != null) {
        time(
            "drover.first.token",
            "From the start of a turn to the agent's first word or tool call",
            tags,
            turn.started,
            turn.firstToken);
      }
    }
  }

  void countFailover() {
    failovers.increment();
  }

  void setRecords(long total) {
    records.increment((double) total - records.count());
  }

  /** {@code label} is a name and a value, or nothing. */
  void set(String name, String description, long value, String... label) {
    gauges
        .computeIfAbsent(
            Stream.concat(Stream.of(name), Stream.of(label)).toList(),
            key -> {
              AtomicLong held = new AtomicLong();
              Gauge.builder(name, held::get)
                  .description(description)
                  .tags(label)
                  .register(registry);
              return held;
            })
        .set(value);
  }

  /** The two times may be from two machines' clocks. */
  private void countCheck(
      Tags tags, @Nullable ObservedTurn turn, @Nullable Check check, Instant end) {
    if (check == null) {
      return;
    }
    for (Check.Status status : Check.Status.values()) {
      Counter.builder("drover.checks")
          .description("Checks that have come to a verdict")
          .tags(tags)
          .tag("status", labelOf(status))
          .register(registry)
          .increment(check.status() == status ? 1 : 0);
    }
    if (turn != null && turn.checkStarted != null) {
      time(
          "drover.check.duration",
          "From the start of a check to its verdict",
          tags,
          turn.checkStarted,
          end);
    }
  }

  private void time(String name, String description, Tags tags, Instant from, Instant to) {
    Timer.builder(name)
        .description(description)
        .tags(tags)
        .serviceLevelObjectives(BUCKETS)
        .register(registry)
        .record(Math.max(0, Duration.between(from, to).toMillis()), TimeUnit.MILLISECONDS);
  }
}
