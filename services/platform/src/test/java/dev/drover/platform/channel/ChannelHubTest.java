package dev.drover.platform.channel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.DroverException;
import dev.drover.platform.secrets.Keyring;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two hubs, with the test in Kafka's place between them. */
class ChannelHubTest {
  private static final Keyring KEYS = Keyring.NONE.withNewKey();
  private static final long GATEWAY = 1;
  private static final long WORKER = 2;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Sent(long to, String key, byte[] value) {}

  private final List<Sent> topic = new ArrayList<>();
  private final Map<Long, BiConsumer<String, byte[]>> readers = new ConcurrentHashMap<>();
  private final List<Long> closedWires = new ArrayList<>();
  @AutoClose private final ChannelHub gateway = hub(GATEWAY, KEYS);
  @AutoClose private final ChannelHub worker = hub(WORKER, KEYS);
  private final End client = new End(gateway, "s_1/ch_1", null);
  private final End program = new End(worker, "s_1/ch_1", GATEWAY);

  @Test
  void framesArriveOnceAndInOrderAndKafkaCannotReadThem() {
    program.say("password");
    program.say("two");
    List<Sent> records = List.copyOf(topic);
    deliver();
    records.forEach(this::deliver);

    assertThat(client.heard).containsExactly("password", "two");
    assertThat(new String(records.get(0).value(), ISO_8859_1)).doesNotContain("password");
  }

  @Test
  void aLostFrameEndsTheStreamInsteadOfLeavingAHole() {
    List.of("one", "two", "three", "four").forEach(program::say);
    topic.remove(1);
    deliver();

    assertThat(client.heard).containsExactly("one", "failed: channel_closed");
  }

  @ParameterizedTest
  @CsvSource({"1/2/0/s_1/ch_2", "1/2/1/s_1/ch_1", "2/1/0/s_1/ch_1"})
  void aFrameCountsInNoOtherStreamPlaceOrDirection(String key) {
    End other = new End(gateway, "s_1/ch_2", null);
    program.say("rm -rf build");

    deliver(new Sent(key.startsWith("1") ? GATEWAY : WORKER, key, topic.get(0).value()));

    assertThat(Stream.of(client, program, other).flatMap(end -> end.heard.stream()))
        .containsExactly("failed: keyset_mismatch");
  }

  @Test
  void aSenderStopsAtTheWindowUntilItsReceiverHasConsumed() {
    while (!program.stream.isFull()) {
      program.say("x".repeat(64 * 1024));
    }
    deliver();
    assertThat(client.frames).hasSize(8);
    assertThat(program.stream.isFull()).isTrue();

    client.frames.forEach(client.stream::consumed);
    deliver();

    assertThat(program.heard).containsExactly("room");
  }

  @Test
  void aQuietStreamLastsForAsLongAsTheOtherEndLives() {
    program.say("hello");
    for (int tick = 0; tick < 3 * FrameStream.SILENT_TICKS; tick++) {
      deliver();
      gateway.tick();
      worker.tick();
    }
    deliver();
    assertThat(program.heard).isEmpty();

    IntStream.rangeClosed(0, FrameStream.SILENT_TICKS).forEach(tick -> worker.tick());

    assertThat(program.heard).containsExactly("failed: channel_closed");
  }

  @Test
  void aHubWithNoStreamLetsGoOfKafkaAndComesBackForTheNext() {
    program.stream.close();
    IntStream.range(0, 10).forEach(tick -> worker.tick());
    assertThat(closedWires).containsExactly(WORKER);

    new End(worker, "s_1/ch_1", GATEWAY).say("again");
    deliver();

    assertThat(client.heard).containsExactly("again");
  }

  @Test
  void connectionsAreAcceptedOnlyWhileTheirPortIsOpen() {
    List<End> accepted = new ArrayList<>();
    worker.acceptBelow(
        "s_1/ch_1",
        Runnable::run,
        stream -> {
          accepted.add(new End(stream));
          return accepted.get(accepted.size() - 1);
        });
    new End(gateway, ChannelHub.nameBelow("s_1/ch_1"), WORKER).say("first");
    deliver();
    program.stream.close();
    new End(gateway, ChannelHub.nameBelow("s_1/ch_1"), WORKER).say("late");
    deliver();

    assertThat(accepted).flatMap(end -> end.heard).containsExactly("first");
  }

  private void deliver() {
    while (!topic.isEmpty()) {
      deliver(topic.remove(0));
    }
  }

  private void deliver(Sent record) {
    readers.get(record.to()).accept(record.key(), record.value());
  }

  private ChannelHub hub(long rank, Keyring keys) {
    return new ChannelHub(
        () -> rank,
        (self, receiver, onBroken) -> {
          readers.put(self, receiver);
          return new FrameWire() {
            @Override
            public CompletableFuture<?> send(long to, String key, byte[] value) {
              return CompletableFuture.completedFuture(topic.add(new Sent(to, key, value)));
            }

            @Override
            public void close() {
              closedWires.add(self);
            }
          };
        },
        keys);
  }

  private static final class End implements FrameStream.Listener {
    final List<Frame> frames = new ArrayList<>();
    final List<String> heard = new ArrayList<>();
    final FrameStream stream;

    End(ChannelHub hub, String name, Long peer) {
      stream = hub.open(name, peer, Runnable::run, this).join();
    }

    End(FrameStream accepted) {
      stream = accepted;
    }

    void say(String text) {
      stream.send(new Frame(Frame.Type.DATA, text.getBytes(UTF_8)));
    }

    @Override
    public void onFrame(Frame frame) {
      frames.add(frame);
      heard.add(new String(frame.body(), UTF_8));
    }

    @Override
    public void onRoom() {
      heard.add("room");
    }

    @Override
    public void onFailure(DroverException why) {
      heard.add("failed: " + why.code());
    }
  }
}
