package dev.drover.gateway.face.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.gateway.stream.EventRun;
import dev.drover.proto.v1.Event;
import dev.drover.proto.v1.Frame;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.WireFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventMessagesTest {
  private final EventRun run =
      EventRun.cut(
              List.of(
                  PublishedEvent.ofRecord(
                      7,
                      "notice",
                      """
                      {"type":"notice","data":{"level":"info","text":"Hello"}}"""
                          .getBytes(UTF_8))))
          .get(0);

  @Test
  void callsOfOneKindShareTheirBytes() {
    assertThat(payload(WireFormat.PROTOBUF, true)).isSameAs(payload(WireFormat.PROTOBUF, true));
  }

  @Test
  void eachKindOfCallGetsItsOwnForm() throws InvalidProtocolBufferException {
    Event plain = Event.parseFrom(payload(WireFormat.PROTOBUF, false).getBytes());
    Frame framed = Frame.parseFrom(payload(WireFormat.PROTOBUF, true).getBytes());

    assertThat(plain.getNotice().getText()).isEqualTo("Hello");
    assertThat(framed.getEvent()).isEqualTo(plain);
    assertThat(payload(WireFormat.JSON, false).toString()).startsWith("{").contains("\"Hello\"");
  }

  private Buffer payload(WireFormat format, boolean inFrames) {
    return run.as(new EventMessages(format, inFrames)).get(0).payload();
  }
}
