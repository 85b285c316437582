package dev.drover.platform.channel;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One end of a stream. Frames arrive once and in order, or the stream fails. Use it on its loop.
 */
public final class FrameStream {
  /** How much may be on its way in one direction, or wait at the receiver. */
  public static final int WINDOW_BYTES = 512 * 1024;

  /** Ticks of {@link ChannelHub#TICK} without a frame, after which the other end counts as gone. */
  static final int SILENT_TICKS = 6;

  /** Hears from a stream, on its loop, until it is closed. */
  public interface Listener {
    /** Its cost holds up the sender until it is passed to {@link #consumed}. */
    void onFrame(Frame frame);

    /** The window, which was full, has room. */
    void onRoom();

    /** The stream has closed itself. */
    void onFailure(DroverException why);
  }

  /** What a stream needs of its hub. */
  interface Outlet {
    CompletableFuture<?> send(long to, long number, Frame frame);

    void forget();
  }

  private final Outlet outlet;
  private final Executor loop;
  private final Listener listener;
  private @Nullable Long peer;
  private long sent;
  private long received;
  private long outstanding;
  private int owed;
  private int silentTicks;
  private boolean closed;

  /** With no {@code peer}, the sender of the first frame is the peer. */
  FrameStream(
      Outlet outlet, @Nullable Long peer, Executor loop, Function<FrameStream, Listener> listener) {
    this.outlet = outlet;
    this.peer = peer;
    this.loop = loop;
    this.listener = listener.apply(this);
  }

  /** The sender stops while the stream {@link #isFull}. */
  public void send(Frame frame) {
    if (closed) {
      return;
    }
    outstanding += frame.cost();
    outlet
        .send(requireNonNull(peer), sent++, frame)
        .whenComplete(
            (stored, failure) -> {
              if (failure != null) {
                failLater(
                    ErrorCode.KAFKA_UNREACHABLE.exception(
                        "The connection was cut, as Kafka did not take its bytes. Check the brokers, and what 'drover acls' prints.",
                        failure));
              }
            });
  }

  public boolean isFull() {
    return outstanding >= WINDOW_BYTES;
  }

  /** The frame has left this process, or is dealt with. */
  public void consumed(Frame frame) {
    owed += frame.cost();
    if (owed >= WINDOW_BYTES / 4) {
      sendCredit();
    }
  }

  /** Says nothing to the other end. */
  public void close() {
    closed = true;
    outlet.forget();
  }

  /** Any thread may call it. An empty frame is one that this release does not know. */
  void receiveLater(FrameAddress address, Optional<Frame> frame) {
    loop.execute(() -> receive(address, frame));
  }

  void failLater(DroverException why) {
    loop.execute(() -> fail(why));
  }

  void tickLater() {
    loop.execute(this::tick);
  }

  private void receive(FrameAddress address, Optional<Frame> frame) {
    if (closed || address.number() < received || (peer != null && peer != address.from())) {
      return;
    }
    if (address.number() > received) {
      fail(ErrorCode.CHANNEL_CLOSED.exception("The connection was cut, as Kafka has lost bytes."));
      return;
    }
    peer = address.from();
    received++;
    silentTicks = 0;
    frame.ifPresent(this::take);
  }

  private void take(Frame frame) {
    if (frame.type() != Frame.Type.CREDIT) {
      listener.onFrame(frame);
      return;
    }
    boolean wasFull = isFull();
    outstanding -= frame.credit();
    if (wasFull && !isFull()) {
      listener.onRoom();
    }
  }

  private void tick() {
    if (peer == null) {
      return;
    }
    if (++silentTicks > SILENT_TICKS) {
      fail(
          ErrorCode.CHANNEL_CLOSED.exception(
              "The gateway and the worker have not heard from each other for a minute."));
    } else {
      sendCredit();
    }
  }

  private void sendCredit() {
    send(Frame.credit(owed));
    owed = 0;
  }

  private void fail(DroverException why) {
    if (!closed) {
      close();
      listener.onFailure(why);
    }
  }
}
