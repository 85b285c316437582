package dev.drover.gateway.log;

import dev.drover.model.event.EventCodec;
import java.time.Instant;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The keyless record that opens a partition, and each later segment of it. It records the partition
 * count, on which every session's place depends. The first takes offset 0, so that {@code after=0}
 * means "from the start".
 *
 * @param time makes the checksums of two headers differ
 */
public record LogHeader(int v, String type, int partitions, @Nullable Instant time) {
  static final String TYPE = "log.opened";

  static LogHeader of(int partitions, @Nullable Instant time) {
    return new LogHeader(EventCodec.FORMAT, TYPE, partitions, time);
  }

  /** Whether the partition is to be cut just after the record. */
  public static boolean asksForCut(ConsumerRecord<String, byte[]> record) {
    return record.key() == null && record.offset() > 0;
  }
}
