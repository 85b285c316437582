package dev.drover.platform.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Records as bytes, in a stretch and in a gateway's store. Each is the rise of its seq and of its
 * timestamp, in eight bytes each, and then its type, rejection and value, each after four bytes of
 * length. Reading throws an {@link IllegalArgumentException} for bytes that were not written so.
 */
public final class RecordPacking {
  private static final int FIXED_BYTES = 2 * Long.BYTES + 3 * Integer.BYTES;
  private static final int MAX_BYTES = 256 << 20;
  private static final byte[] NOTHING = {};

  /** The quickest of zstd's usual levels. Higher ones gain little on logs. */
  private static final int LEVEL = 1;

  private RecordPacking() {}

  public static byte[] pack(List<LogRecord> records) {
    byte[][] types = new byte[records.size()][];
    int bytes = 0;
    for (int i = 0; i < types.length; i++) {
      LogRecord record = records.get(i);
      boolean isSameType = i > 0 && record.type().equals(records.get(i - 1).type());
      types[i] = isSameType ? types[i - 1] : record.type().getBytes(UTF_8);
      bytes += FIXED_BYTES + types[i].length + rejectionOf(record).length + record.value().length;
    }
    ByteBuffer packed = ByteBuffer.allocate(bytes);
    long seq = 0;
    long timestamp = 0;
    for (int i = 0; i < types.length; i++) {
      LogRecord record = records.get(i);
      packed.putLong(record.seq() - seq).putLong(record.timestamp() - timestamp);
      put(packed, types[i]);
      put(packed, rejectionOf(record));
      put(packed, record.value());
      seq = record.seq();
      timestamp = record.timestamp();
    }
    return packed.array();
  }

  /** Reads to the buffer's end. */
  public static List<LogRecord> unpack(ByteBuffer packed) {
    List<LogRecord> records = new ArrayList<>();
    long seq = 0;
    long timestamp = 0;
    String type = "";
    while (packed.hasRemaining()) {
      seq += need(packed, Long.BYTES).getLong();
      timestamp += need(packed, Long.BYTES).getLong();
      String next = new String(take(packed), UTF_8);
      type = next.equals(type) ? type : next;
      byte[] rejection = take(packed);
      records.add(
          new LogRecord(
              seq,
              timestamp,
              type,
              rejection.length == 0 ? null : new String(rejection, UTF_8),
              take(packed)));
    }
    return records;
  }

  /** One zstd frame, with its size and a checksum. */
  public static byte[] compress(byte[] plain) {
    try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
      return zstd.setLevel(LEVEL).setChecksum(true).compress(plain);
    }
  }

  public static byte[] decompress(byte[] frame) {
    long size = frame.length == 0 ? 0 : Zstd.getFrameContentSize(frame);
    if (size <= 0 || size > MAX_BYTES) {
      throw new IllegalArgumentException("It is not a zstd frame of records");
    }
    try {
      return Zstd.decompress(frame, (int) size);
    } catch (ZstdException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static byte[] rejectionOf(LogRecord record) {
    return record.rejection() == null ? NOTHING : record.rejection().getBytes(UTF_8);
  }

  private static void put(ByteBuffer packed, byte[] field) {
    packed.putInt(field.length).put(field);
  }

  private static byte[] take(ByteBuffer packed) {
    int length = need(packed, Integer.BYTES).getInt();
    need(packed, length);
    byte[] field = length == 0 ? NOTHING : new byte[length];
    packed.get(field);
    return field;
  }

  private static ByteBuffer need(ByteBuffer packed, int bytes) {
    if (bytes < 0 || bytes > packed.remaining()) {
      throw new IllegalArgumentException("The records are cut short");
    }
    return packed;
  }
}
