package dev.drover.gateway.log;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Counts the records that the replica reads, and how late. The getters are safe on any thread. */
public final class ReadMeter {
  /**
   * A backlog comes in large batches of old records. Age alone could be another machine's clock.
   */
  static final int BACKLOG_BYTES = 256 * 1024;

  static final Duration BACKLOG_AGE = Duration.ofSeconds(1);

  /** Work that gives way to a backlog must not starve, or the disk would fill. */
  static final Duration LONGEST_CATCH_UP = Duration.ofSeconds(30);

  /** The times at which the first and the last batch of a backlog were read. */
  private record Backlog(long began, long latest) {}

  private final InstantSource clock;
  private final long since;
  private final AtomicLong records = new AtomicLong();
  private final AtomicLong latencyMillis = new AtomicLong();
  private volatile Backlog backlog = new Backlog(0, 0);

  ReadMeter(InstantSource clock) {
    this.clock = clock;
    this.since = clock.millis();
  }

  public long records() {
    return records.get();
  }

  /** The sum of their times from being sent to being read, by two machines' clocks. */
  public long latencyMillis() {
    return latencyMillis.get();
  }

  /** Whether clients are waiting for events behind a backlog, so that other work should wait. */
  public boolean isCatchingUp() {
    Backlog last = backlog;
    long now = clock.millis();
    return goesOn(last, now) && now - last.began() < LONGEST_CATCH_UP.toMillis();
  }

  /** On the reader's thread. */
  void count(Iterable<ConsumerRecord<String, byte[]>> batch) {
    long now = clock.millis();
    long counted = 0;
    long latency = 0;
    long oldBytes = 0;
    for (ConsumerRecord<String, byte[]> record : batch) {
      long age = Math.max(0, now - record.timestamp());
      // Records from before the start say nothing of how things are now.
      if (record.timestamp() >= since) {
        counted++;
        latency += age;
      }
      if (age >= BACKLOG_AGE.toMillis()) {
        oldBytes += record.serializedValueSize();
      }
    }
    records.addAndGet(counted);
    latencyMillis.addAndGet(latency);
    if (oldBytes >= BACKLOG_BYTES) {
      Backlog last = backlog;
      backlog = new Backlog(goesOn(last, now) ? last.began() : now, now);
    }
  }

  private static boolean goesOn(Backlog backlog, long now) {
    return now - backlog.latest() < BACKLOG_AGE.toMillis() / 2;
  }
}
