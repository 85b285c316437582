package dev.drover.gateway.face.grpc;

import com.google.protobuf.Message;
import dev.drover.gateway.stream.EventRun;
import dev.drover.proto.v1.Event;
import dev.drover.proto.v1.Frame;
import io.vertx.grpc.common.GrpcMessage;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.WireFormat;
import java.util.List;

/**
 * A run as serialised gRPC messages.
 *
 * @param format what the call asked for
 * @param inFrames whether each event is inside a {@link Frame}, as {@code Connect} sends it
 */
record EventMessages(WireFormat format, boolean inFrames)
    implements EventRun.Encoding<List<GrpcMessage>> {
  private static final Protos PROTOS = new Protos();
  private static final GrpcMessageEncoder<Message> ENCODER = GrpcMessageEncoder.encoder();

  /** The costly step, which all formats share. */
  private static final EventRun.Encoding<List<Event>> EVENTS =
      run -> run.events().stream().map(PROTOS::event).toList();

  @Override
  public List<GrpcMessage> encode(EventRun run) {
    return run.as(EVENTS).stream().map(this::serialise).toList();
  }

  private GrpcMessage serialise(Event event) {
    GrpcMessage message =
        ENCODER.encode(inFrames ? Frame.newBuilder().setEvent(event).build() : event, format);
    // An encoder may put off its work until the payload is asked for, and then do it each time.
    return GrpcMessage.message(message.encoding(), format, message.payload());
  }
}
