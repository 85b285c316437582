package dev.drover.gateway.face.ws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.store.PublishedEvent;
import dev.drover.gateway.stream.EventRun;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventFramesTest {
  @Test
  void aClientReadsOneFrameForEachEventAtEveryFormOfLength() {
    List<PublishedEvent> events =
        IntStream.of(20, 125, 126, 127, 32_768, 65_535, 65_536, 200_000)
            .mapToObj(EventFramesTest::eventOf)
            .toList();
    EmbeddedChannel client =
        new EmbeddedChannel(new WebSocket13FrameDecoder(false, false, 1 << 20));

    for (EventRun run : EventRun.cut(events)) {
      client.writeInbound(Unpooled.wrappedBuffer(run.as(EventFrames.ENCODING)));
    }

    List<String> read = new ArrayList<>();
    for (TextWebSocketFrame frame = client.readInbound();
        frame != null;
        frame = client.readInbound()) {
      assertThat(frame.isFinalFragment()).isTrue();
      read.add(frame.text());
      frame.release();
    }
    assertThat(read).isEqualTo(events.stream().map(PublishedEvent::json).toList());
  }

  private static PublishedEvent eventOf(int bytes) {
    String record = "{\"é\":\"" + "x".repeat(bytes - 17) + "\"}";
    PublishedEvent event = PublishedEvent.ofRecord(1, "notice", record.getBytes(UTF_8));
    assertThat(event.bytes()).hasSize(bytes);
    return event;
  }
}
