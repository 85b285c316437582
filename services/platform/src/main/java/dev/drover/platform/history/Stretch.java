package dev.drover.platform.history;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records of one session that follow each other, rejected ones too.
 *
 * @param before the session before them, without its idempotency keys. It is absent if there was
 *     none, and from a stretch of informative facts that is not the first of its segment.
 */
public record Stretch(@Nullable Session before, List<LogRecord> records) {
  private static final int FORMAT = 1;

  private record Header(int v, @Nullable Session before) {}

  /**
   * A stretch as it is stored: a line of JSON and the packed records, compressed.
   *
   * @param hash the SHA-256 of the packed records. It leaves out the JSON and the compression,
   *     which a release may write differently.
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  public record Encoded(String hash, byte[] bytes) {}

  public Encoded encode() {
    byte[] header = Json.bytes(new Header(FORMAT, before));
    byte[] packed = RecordPacking.pack(records);
    ByteBuffer plain = ByteBuffer.allocate(header.length + 1 + packed.length);
    plain.put(header).put((byte) '\n').put(packed);
    return new Encoded(hashOf(ByteBuffer.wrap(packed)), RecordPacking.compress(plain.array()));
  }

  /** Throws an {@link IllegalArgumentException} unless the bytes are the stretch with this hash. */
  static Stretch decode(byte[] bytes, String hash) {
    byte[] plain = RecordPacking.decompress(bytes);
    int lineEnd = 0;
    while (lineEnd < plain.length - 1 && plain[lineEnd] != '\n') {
      lineEnd++;
    }
    ByteBuffer packed = ByteBuffer.wrap(plain).position(lineEnd + 1);
    if (!hashOf(packed.duplicate()).equals(hash)) {
      throw new IllegalArgumentException("Its hash is not that of its name");
    }
    Header header = Json.read(Arrays.copyOf(plain, lineEnd), Header.class);
    HistoryRecord.checkFormat(header.v());
    return new Stretch(header.before(), RecordPacking.unpack(packed));
  }

  private static String hashOf(ByteBuffer packed) {
    MessageDigest digest = Ids.sha256();
    digest.update(packed);
    return HexFormat.of().formatHex(digest.digest());
  }
}
