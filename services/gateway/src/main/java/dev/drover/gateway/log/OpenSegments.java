package dev.drover.gateway.log;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What each partition has had since its last request for a cut. Safe on any thread. */
public final class OpenSegments {
  /**
   * As far as this gateway has read since it started.
   *
   * @param cut the latest that the log asks for, or 0
   * @param bytes of the records since then
   */
  public record OpenSegment(long cut, long bytes) {}

  private final AtomicReferenceArray<OpenSegment> partitions;

  OpenSegments(int count) {
    partitions = new AtomicReferenceArray<>(count);
    IntStream.range(0, count)
        .forEach(partition -> partitions.set(partition, new OpenSegment(0, 0)));
  }

  public OpenSegment of(int partition) {
    return partitions.get(partition);
  }

  /** On the reader's thread. */
  void count(int partition, List<ConsumerRecord<String, byte[]>> records) {
    long cut = of(partition).cut();
    long bytes = of(partition).bytes();
    for (ConsumerRecord<String, byte[]> record : records) {
      if (LogHeader.asksForCut(record)) {
        cut = record.offset() + 1;
        bytes = 0;
      } else if (record.key() != null) {
        bytes += Math.max(1, record.serializedValueSize());
      }
    }
    partitions.set(partition, new OpenSegment(cut, bytes));
  }
}
