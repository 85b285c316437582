package dev.drover.worker.channel;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.Exit;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.event.Channel;
import dev.drover.model.json.Json;
import dev.drover.platform.channel.Frame;
import dev.drover.platform.channel.FrameStream;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.redact.StreamMask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Passes bytes between a stream and an endpoint, each way only as fast as they are taken. Used on
 * the session's loop.
 */
final class Pump {
  private static final int MAX_FRAME_BYTES = 128 * 1024;

  /** How long output waits to see whether it begins a secret. */
  private static final Duration HOLD = Duration.ofMillis(50);

  private final FrameStream stream;
  private final Loop loop;
  private final Map<Channel, StreamMask> masks = new EnumMap<>(Channel.class);

  private final Throttle throttle = new Throttle();

  /** Output from before the client was told of the start. */
  private final List<Frame> early = new ArrayList<>();

  private @Nullable Endpoint endpoint;
  private Loop.Timer release = Loop.Timer.NONE;
  private boolean closed;

  Pump(FrameStream stream, Loop loop, Supplier<Secrets> secrets) {
    this.stream = stream;
    this.loop = loop;
    Stream.of(Channel.values()).forEach(each -> masks.put(each, new StreamMask(secrets)));
  }

  Endpoint.Output output() {
    return (channel, bytes) -> {
      throttle.queued(bytes.length);
      loop.execute(() -> onOutput(channel, bytes));
    };
  }

  /**
   * Call it at once, on the thread that has started the endpoint. Completes on the loop, after the
   * last output is sent.
   */
  CompletableFuture<Optional<Exit>> join(Endpoint started) {
    throttle.govern(started);
    return CompletableFuture.completedFuture(started).thenComposeAsync(this::begin, loop);
  }

  private CompletableFuture<Optional<Exit>> begin(Endpoint started) {
    endpoint = started;
    stream.send(Frame.of(new ChannelReply.Ready()));
    early.forEach(this::send);
    early.clear();
    if (closed) {
      close();
    }
    return started.ended().whenCompleteAsync((exit, failure) -> flush(), loop);
  }

  /** Takes a frame from the client, who sends none before it has started. */
  void take(Frame frame) {
    Endpoint running = requireNonNull(endpoint);
    if (frame.type() == Frame.Type.DATA) {
      running.write(frame.body()).whenCompleteAsync((in, failure) -> stream.consumed(frame), loop);
      return;
    }
    ChannelRequest request = Json.read(frame.body(), ChannelRequest.class);
    if (request instanceof ChannelRequest.Resize size) {
      running.resize(size.columns(), size.rows());
    } else {
      running.closeInput();
    }
    stream.consumed(frame);
  }

  void onRoom() {
    throttle.setFull(false);
  }

  /** Ends the endpoint, now or once it has started. Nobody reads what it still prints. */
  void close() {
    closed = true;
    if (endpoint != null) {
      endpoint.close();
    }
    throttle.setFull(false);
  }

  private void onOutput(Channel channel, byte[] bytes) {
    StreamMask mask = requireNonNull(masks.get(channel));
    emit(channel, mask.pass(bytes));
    if (mask.isHolding()) {
      release.cancel();
      release = loop.after(HOLD, this::flush);
    }
  }

  private void flush() {
    release.cancel();
    masks.forEach((channel, mask) -> emit(channel, mask.flush()));
  }

  private void emit(Channel channel, byte[] bytes) {
    Frame.Type type = channel == Channel.STDERR ? Frame.Type.STDERR : Frame.Type.DATA;
    for (int from = 0; from < bytes.length; from += MAX_FRAME_BYTES) {
      int to = Math.min(bytes.length, from + MAX_FRAME_BYTES);
      send(new Frame(type, Arrays.copyOfRange(bytes, from, to)));
    }
  }

  private void send(Frame frame) {
    if (endpoint == null) {
      early.add(frame);
      return;
    }
    if (!closed) {
      stream.send(frame);
      throttle.setFull(stream.isFull());
    }
    throttle.queued(-frame.body().length);
  }
}
