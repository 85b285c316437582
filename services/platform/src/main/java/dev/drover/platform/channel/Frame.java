package dev.drover.platform.channel;

import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.json.Json;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** One message of a stream. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Frame(Type type, byte[] body) {
  /** What a frame costs of its stream's window, besides its body. */
  private static final int OVERHEAD_BYTES = 256;

  /** Each has the byte that stands for it on the wire. */
  public enum Type {
    /** The first frame of a stream. Of a channel's, from the worker; of a connection's, to it. */
    HELLO('H'),
    /** The gateway's answer to a channel's HELLO: the client is still there, so start. */
    START('S'),
    /** The JSON of a {@link ChannelReply}, from the worker. */
    REPLY('R'),
    /** Input, or standard output. */
    DATA('D'),
    STDERR('E'),
    /** The JSON of a {@link ChannelRequest.Resize} or {@link ChannelRequest.Eof}, to the worker. */
    REQUEST('Q'),
    /** A connection's client has gone. */
    CLOSE('X'),
    /** Four bytes: how much of the window is free again. It also shows that its sender lives. */
    CREDIT('C');

    private final byte code;

    Type(char code) {
      this.code = (byte) code;
    }
  }

  public static Frame of(Type type) {
    return new Frame(type, new byte[0]);
  }

  public static Frame of(ChannelReply reply) {
    return new Frame(Type.REPLY, Json.bytes(reply));
  }

  public static Frame of(ChannelRequest request) {
    return new Frame(Type.REQUEST, Json.bytes(request));
  }

  static Frame credit(int bytes) {
    return new Frame(Type.CREDIT, ByteBuffer.allocate(Integer.BYTES).putInt(bytes).array());
  }

  /** Empty for a type that a later release has added. */
  static Optional<Frame> decode(byte[] bytes) {
    return Stream.of(Type.values())
        .filter(type -> type.code == bytes[0])
        .findFirst()
        .map(type -> new Frame(type, Arrays.copyOfRange(bytes, 1, bytes.length)));
  }

  byte[] encode() {
    return ByteBuffer.allocate(1 + body.length).put(type.code).put(body).array();
  }

  /** What it takes of its stream's window until its receiver has consumed it. */
  public int cost() {
    return type == Type.CREDIT ? 0 : OVERHEAD_BYTES + body.length;
  }

  int credit() {
    return ByteBuffer.wrap(body).getInt();
  }
}
