package dev.drover.gateway.channels;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.api.Problem;
import dev.drover.model.DroverException;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.event.Failure;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.channel.Frame;
import dev.drover.platform.channel.FrameStream;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes one channel's bytes between a client and a worker, each way only as fast as they are
 * taken. It takes input from the start, and keeps it until the worker is ready.
 */
public final class ChannelRelay implements FrameStream.Listener {
  private final ChannelClient client;
  private final Queue<Frame> early = new ArrayDeque<>();
  private final Promise<ChannelReply.Exit> outcome = Promise.promise();
  private @Nullable FrameStream stream;
  private Supplier<Optional<Failure>> objectionToInput = Optional::empty;
  private int earlyBytes;
  private boolean greeted;
  private boolean ready;

  ChannelRelay(ChannelClient client) {
    this.client = client;
  }

  public void write(byte[] bytes) {
    if (bytes.length > ChannelRequest.MAX_INPUT_BYTES) {
      throw ErrorCode.TOO_LARGE.exception("A frame of input takes at most 64 KiB.");
    }
    send(new Frame(Frame.Type.DATA, bytes));
  }

  /** Takes a resize, or the end of the input. */
  public void take(ChannelRequest request) {
    if (request instanceof ChannelRequest.Opening) {
      throw Problem.invalid("A socket carries one channel. Open another socket.");
    }
    if (request instanceof ChannelRequest.Resize size) {
      ChannelForm.checkSize(size.columns(), size.rows());
    }
    send(Frame.of(request));
  }

  /** If so, the face stops reading until {@link ChannelClient#onRoom}. */
  public boolean isFull() {
    return ready ? requireNonNull(stream).isFull() : earlyBytes >= FrameStream.WINDOW_BYTES;
  }

  /** Ends it, unless it has ended. */
  public void fail(Throwable why) {
    outcome.tryFail(why);
  }

  void fail(Failure why) {
    fail(new DroverException(why.code(), why.message()));
  }

  /** Completes after the last output, or fails if it is cut short. The client is yet to hear. */
  Future<ChannelReply.Exit> outcome() {
    return outcome.future();
  }

  boolean isOver() {
    return outcome.future().isComplete();
  }

  /** Whether a worker has taken it up. */
  boolean isGreeted() {
    return greeted;
  }

  void refuseInputWhile(Supplier<Optional<Failure>> objection) {
    objectionToInput = objection;
  }

  void tell(ChannelReply.Waiting waiting) {
    client.reply(waiting);
  }

  /** The stream of a channel, on which the worker speaks first. */
  void attach(FrameStream opened) {
    stream = opened;
    outcome().onComplete(over -> opened.close());
  }

  /** The stream of a connection, of which the log tells the worker nothing. */
  void connect(FrameStream opened) {
    opened.send(Frame.of(Frame.Type.HELLO));
    outcome().onFailure(cut -> opened.send(Frame.of(Frame.Type.CLOSE)));
    stream = opened;
    outcome().onComplete(over -> opened.close());
  }

  @Override
  public void onFrame(Frame frame) {
    FrameStream from = requireNonNull(stream);
    switch (frame.type()) {
      case HELLO -> {
        greeted = true;
        from.send(Frame.of(Frame.Type.START));
      }
      case DATA -> client.output(ChannelReply.STDOUT, frame.body(), () -> from.consumed(frame));
      case STDERR -> client.output(ChannelReply.STDERR, frame.body(), () -> from.consumed(frame));
      case REPLY -> onReply(Json.read(frame.body(), ChannelReply.class));
      default -> {}
    }
  }

  @Override
  public void onRoom() {
    client.onRoom();
  }

  @Override
  public void onFailure(DroverException why) {
    fail(why);
  }

  private void onReply(ChannelReply reply) {
    if (reply instanceof ChannelReply.Exit exit) {
      outcome.tryComplete(exit);
    } else if (reply instanceof ChannelReply.Failed failed) {
      fail(new DroverException(failed.code(), failed.message()));
    } else {
      client.reply(reply);
    }
    if (reply instanceof ChannelReply.Ready) {
      ready = true;
      early.forEach(this::send);
      early.clear();
      if (!isFull()) {
        client.onRoom();
      }
    }
  }

  private void send(Frame frame) {
    if (isOver()) {
      return;
    }
    if (!ready) {
      early.add(frame);
      earlyBytes += frame.cost();
      return;
    }
    Optional<Failure> objection =
        frame.type() == Frame.Type.DATA ? objectionToInput.get() : Optional.empty();
    objection.ifPresentOrElse(this::fail, () -> requireNonNull(stream).send(frame));
  }
}
