package dev.drover.platform.history;

import static java.util.Objects.requireNonNull;

import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.history.HistoryKey.Kind;
import dev.drover.platform.kafka.Topics;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of the history topic, in the partition that has the same number as its events'.
 *
 * @param value absent from a tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record HistoryRecord(HistoryKey key, byte @Nullable [] value) {
  public static final int FORMAT = 1;

  private record Expired(int v) {}

  private record Names(int v, List<StretchName> stretches) {}

  private record State(int v, Session session) {}

  public static HistoryRecord of(String store, Cut cut) {
    return new HistoryRecord(
        new HistoryKey(store, cut.offset(), Kind.CUT, null, 0), Json.bytes(cut));
  }

  public static HistoryRecord expiredBelow(String store, long offset) {
    return new HistoryRecord(
        new HistoryKey(store, offset, Kind.EXPIRED, null, 0), Json.bytes(new Expired(FORMAT)));
  }

  public static HistoryRecord of(
      String store, long cut, SessionId session, List<StretchName> names) {
    return new HistoryRecord(
        new HistoryKey(store, cut, Kind.STRETCHES, session, 0),
        Json.bytes(new Names(FORMAT, names)));
  }

  /** One for each slice. */
  public static List<HistoryRecord> of(String store, long cut, Session state) {
    byte[] json = Json.bytes(new State(FORMAT, state));
    List<HistoryRecord> slices = new ArrayList<>();
    for (int from = 0; from < json.length; from += Topics.MAX_RECORD_BYTES) {
      slices.add(
          new HistoryRecord(
              new HistoryKey(store, cut, Kind.STATE, state.id(), slices.size()),
              Arrays.copyOfRange(
                  json, from, Math.min(json.length, from + Topics.MAX_RECORD_BYTES))));
    }
    return slices;
  }

  public static HistoryRecord tombstone(HistoryKey key) {
    return new HistoryRecord(key, null);
  }

  /** The session that the values of these slices, in order, make up. */
  public static Session stateOf(List<byte[]> slices) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    slices.forEach(json::writeBytes);
    State state = Json.read(json.toByteArray(), State.class);
    checkFormat(state.v());
    return state.session();
  }

  public Cut asCut() {
    Cut cut = Json.read(requireNonNull(value), Cut.class);
    checkFormat(cut.v());
    return cut;
  }

  public List<StretchName> asNames() {
    Names names = Json.read(requireNonNull(value), Names.class);
    checkFormat(names.v());
    return names.stretches();
  }

  static void checkFormat(int version) {
    if (version > FORMAT) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "The history was sealed by a later release of Drover. Upgrade this one.");
    }
  }
}
