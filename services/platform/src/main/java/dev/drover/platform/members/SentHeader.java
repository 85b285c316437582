package dev.drover.platform.members;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * When a heartbeat was sent, for its sender alone to read. The record's timestamp will not do, as
 * it is not monotonic, and a broker may replace it.
 */
final class SentHeader {
  private static final String NAME = "drover-sent";
  private static final Pattern FORM = Pattern.compile("(-?\\d{1,18}) (-?\\d{1,18})");

  private SentHeader() {}

  static Header of(HeartbeatLease.Stamp sent) {
    return new RecordHeader(
        NAME, (sent.monotonicMillis() + " " + sent.wallMillis()).getBytes(US_ASCII));
  }

  static Optional<HeartbeatLease.Stamp> read(Headers headers) {
    return Optional.ofNullable(headers.lastHeader(NAME))
        .map(Header::value)
        .map(value -> FORM.matcher(new String(value, US_ASCII)))
        .filter(Matcher::matches)
        .map(
            times ->
                new HeartbeatLease.Stamp(
                    Long.parseLong(times.group(1)), Long.parseLong(times.group(2))));
  }
}
