package dev.drover.gateway.face.ws;

import dev.drover.gateway.store.PublishedEvent;
import dev.drover.gateway.stream.EventRun;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A run as it goes on the wire: a text frame for each event. A server masks no frame (RFC 6455,
 * section 5.1), so the bytes are the same for every socket.
 */
enum EventFrames implements EventRun.Encoding<byte[]> {
  ENCODING;

  private static final byte FINAL_TEXT = (byte) 0x81;
  private static final int MAX_IN_7_BITS = 125;
  private static final int MAX_IN_16_BITS = 0xffff;
  private static final byte LENGTH_IN_16_BITS = 126;
  private static final byte LENGTH_IN_64_BITS = 127;

  @Override
  public byte[] encode(EventRun run) {
    List<byte[]> texts = new ArrayList<>(run.events().size());
    int size = 0;
    for (PublishedEvent event : run.events()) {
      byte[] json = event.bytes();
      texts.add(json);
      size +=
          json.length + (json.length <= MAX_IN_7_BITS ? 2 : json.length <= MAX_IN_16_BITS ? 4 : 10);
    }
    ByteBuffer frames = ByteBuffer.allocate(size);
    for (byte[] json : texts) {
      frames.put(FINAL_TEXT);
      if (json.length <= MAX_IN_7_BITS) {
        frames.put((byte) json.length);
      } else if (json.length <= MAX_IN_16_BITS) {
        frames.put(LENGTH_IN_16_BITS).putShort((short) json.length);
      } else {
        frames.put(LENGTH_IN_64_BITS).putLong(json.length);
      }
      frames.put(json);
    }
    return frames.array();
  }
}
