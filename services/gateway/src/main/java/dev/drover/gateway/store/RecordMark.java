package dev.drover.gateway.store;

import static java.util.Objects.requireNonNullElse;

import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record's place and checksum: enough to tell later whether the log is still the same log. */
public record RecordMark(long offset, long checksum) {
  public static RecordMark of(ConsumerRecord<String, byte[]> record) {
    CRC32C checksum = new CRC32C();
    checksum.update(requireNonNullElse(record.value(), new byte[0]));
    return new RecordMark(record.offset(), checksum.getValue());
  }

  /** The offset at which reading goes on, which with no mark is the start. */
  public static long nextAfter(@Nullable RecordMark mark) {
    return mark == null ? 0 : mark.offset() + 1;
  }
}
