package dev.drover.load.stream;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;

/**
 * What one load did on some channels at once.
 *
 * @param took from asking for the load until every client had its last message
 * @param latencies in microseconds, and empty unless the load was paced
 */
public record Trial(long received, long lost, Duration took, Histogram latencies) {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** Blocks until every channel has had the load, and fails if one lost a message. */
  public static Trial run(Load load, List<Channel> channels) {
    Trial trial = runLossy(load, channels);
    if (trial.lost() > 0) {
      throw new IllegalStateException(trial.lost() + " messages were lost.");
    }
    return trial;
  }

  /** For a peer that drops what its client has not read in time. */
  public static Trial runLossy(Load load, List<Channel> channels) {
    Histogram latencies = newHistogram();
    List<CompletableFuture<Tally.Count>> pending = new ArrayList<>();
    for (Channel channel : channels) {
      Tally tally = new Tally(load, latencies);
      channel.expect(tally);
      pending.add(
          tally.count().orTimeout(load.millis() + PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
    }
    long began = System.nanoTime();
    channels.forEach(channel -> channel.start(load));
    List<Tally.Count> counts = pending.stream().map(CompletableFuture::join).toList();
    return new Trial(
        counts.stream().mapToLong(Tally.Count::received).sum(),
        counts.stream().mapToLong(Tally.Count::lost).sum(),
        Duration.ofNanos(
            counts.stream().mapToLong(Tally.Count::endedAt).max().orElseThrow() - began),
        latencies);
  }

  public static Histogram newHistogram() {
    return new AtomicHistogram(TimeUnit.HOURS.toMicros(1), 3);
  }

  public double perSecond() {
    return received * 1e9 / took.toNanos();
  }

  public double millisAt(double percentile) {
    return latencies.getValueAtPercentile(percentile) / 1000.0;
  }
}
