package dev.drover.platform.log;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * All that the fold needs of an informative fact: one that changes nothing in a session but its
 * span and its acknowledged orders. A worker puts this in a Kafka header, so that readers need not
 * parse the record. The header is text: the type, the epoch, the ack, the time in milliseconds, and
 * a checksum that ties these to the record's key and value.
 */
public record FactHeader(String type, int epoch, int ack, long millis) {
  public static final String NAME = "drover-fact";

  /** The fold and its readers ask nothing of these events' data. The most frequent come first. */
  static final List<String> TYPES =
      List.of(
          "message.delta",
          "output",
          "tool.output",
          "reasoning.delta",
          "plan.updated",
          "native",
          "tool.started",
          "tool.completed",
          "message.completed",
          "reasoning.completed",
          "file.changed",
          "media",
          "agent.updated",
          "check.output");

  private static final byte[][] PREFIXES =
      TYPES.stream().map(type -> (type + " ").getBytes(US_ASCII)).toArray(byte[][]::new);
  private static final Payload STAND_IN = new Payload.MessageDelta("", "");
  private static final int MAX_DIGITS = 18;

  public static boolean isInformative(String type) {
    return TYPES.contains(type);
  }

  /**
   * The headers of an event's record, which are none unless it is an informative fact.
   *
   * @param value what {@link EventCodec#encode} made of the event
   */
  public static List<Header> of(Event event, byte[] value) {
    if (!isInformative(event.type()) || event.request() != null) {
      return List.of();
    }
    String fields =
        event.type()
            + " "
            + event.epoch()
            + " "
            + event.ack()
            + " "
            + event.time().toEpochMilli()
            + " ";
    long checksum =
        checksum(fields.getBytes(US_ASCII), fields.length(), event.session().value(), value);
    return List.of(new RecordHeader(NAME, (fields + checksum).getBytes(US_ASCII)));
  }

  /** Null unless the record has a header that was made for it. It must then be parsed. */
  static @Nullable FactHeader in(ConsumerRecord<String, byte[]> record) {
    Header header = record.headers().lastHeader(NAME);
    byte[] text = header == null ? null : header.value();
    if (text == null || record.key() == null || record.value() == null) {
      return null;
    }
    for (int type = 0; type < PREFIXES.length; type++) {
      int length = PREFIXES[type].length;
      if (text.length > length && Arrays.equals(text, 0, length, PREFIXES[type], 0, length)) {
        return read(TYPES.get(type), text, record);
      }
    }
    return null;
  }

  /** An event that the fold cannot tell from the real one. */
  Event standIn(SessionId session) {
    return new Event(session, Instant.ofEpochMilli(millis), STAND_IN, null, epoch, ack, null, null);
  }

  private static @Nullable FactHeader read(
      String type, byte[] text, ConsumerRecord<String, byte[]> record) {
    long[] numbers = new long[4];
    int field = 0;
    int start = type.length() + 1;
    for (int i = start; i < text.length; i++) {
      int digit = text[i] - '0';
      if (text[i] == ' ' && field < numbers.length - 1) {
        field++;
        start = i + 1;
      } else if (digit >= 0 && digit <= 9 && i - start < MAX_DIGITS) {
        numbers[field] = numbers[field] * 10 + digit;
      } else {
        return null;
      }
    }
    return numbers[3] == checksum(text, start, record.key(), record.value())
        ? new FactHeader(type, (int) numbers[0], (int) numbers[1], numbers[2])
        : null;
  }

  private static long checksum(byte[] fields, int length, String key, byte[] value) {
    CRC32C checksum = new CRC32C();
    checksum.update(fields, 0, length);
    checksum.update(key.getBytes(UTF_8));
    checksum.update(value);
    return checksum.getValue();
  }
}
