package dev.drover.platform.channel;

import static java.util.Objects.requireNonNull;

import com.google.crypto.tink.Aead;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.secrets.Keyring;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The streams of one gateway or worker. It encrypts their frames, and holds its wire only while
 * there are any, so a service that has none reads nothing. Thread-safe.
 */
public final class ChannelHub implements AutoCloseable {
  static final Duration TICK = Duration.ofSeconds(10);

  private static final int IDLE_TICKS = 6;
  private static final int MAX_STREAMS = 4096;

  /** Takes the connections that gateways open below a stream. */
  private record Acceptor(Executor loop, Function<FrameStream, FrameStream.Listener> listener) {}

  private final LongSupplier self;
  private final FrameWire.Opener opener;
  private final Keyring keys;
  private final Map<String, FrameStream> streams = new ConcurrentHashMap<>();
  private final Map<String, Acceptor> acceptors = new ConcurrentHashMap<>();

  /** Opens and closes the wire, which blocks, and owns the fields below. */
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-channels"));

  private volatile @Nullable FrameWire wire;
  private volatile @Nullable Aead cipher;
  private @Nullable ScheduledFuture<?> ticks;
  private int idleTicks;

  /** {@code self} gives the rank of this incarnation. */
  public ChannelHub(LongSupplier self, FrameWire.Opener opener, Keyring keys) {
    this.self = self;
    this.opener = opener;
    this.keys = keys;
  }

  /** The name of a channel's stream. */
  public static String nameOf(SessionId session, String channel) {
    return session.value() + "/" + channel;
  }

  /** A new name for a connection to the port whose stream has this one. */
  public static String nameBelow(String port) {
    return port + "/" + Ids.random();
  }

  /**
   * Completes, on no particular thread, once the stream will get every frame that is sent to it.
   *
   * @param peer the rank of the other end, or absent if that sends first
   */
  public CompletableFuture<FrameStream> open(
      String name, @Nullable Long peer, Executor loop, FrameStream.Listener listener) {
    return CompletableFuture.supplyAsync(
        () -> {
          if (streams.size() >= MAX_STREAMS) {
            throw ErrorCode.OVERLOADED.exception(
                "Too many commands, terminals and connections are open. Try again later.");
          }
          connect();
          return add(name, peer, loop, stream -> listener);
        },
        thread);
  }

  /**
   * Until that stream is closed, a HELLO for a name below it begins a new one. {@code listener} is
   * called on the reader's thread, and only makes the new stream's listener.
   */
  public void acceptBelow(
      String name, Executor loop, Function<FrameStream, FrameStream.Listener> listener) {
    acceptors.put(name, new Acceptor(loop, listener));
  }

  @Override
  public void close() {
    thread.shutdownNow();
    Optional.ofNullable(wire).ifPresent(FrameWire::close);
  }

  private FrameStream add(
      String name,
      @Nullable Long peer,
      Executor loop,
      Function<FrameStream, FrameStream.Listener> listener) {
    FrameStream stream = new FrameStream(new Outlet(name), peer, loop, listener);
    streams.put(name, stream);
    return stream;
  }

  private void connect() {
    idleTicks = 0;
    if (wire == null) {
      cipher = keys.aead();
      wire = opener.open(self.getAsLong(), this::receive, this::onBroken);
      long millis = TICK.toMillis();
      ticks = thread.scheduleWithFixedDelay(this::tick, millis, millis, TimeUnit.MILLISECONDS);
    }
  }

  private void disconnect() {
    FrameWire old = wire;
    if (old != null) {
      wire = null;
      requireNonNull(ticks).cancel(false);
      old.close();
    }
  }

  void tick() {
    streams.values().forEach(FrameStream::tickLater);
    idleTicks = streams.isEmpty() ? idleTicks + 1 : 0;
    if (idleTicks > IDLE_TICKS) {
      disconnect();
    }
  }

  private void onBroken(Throwable cause) {
    DroverException why =
        ErrorCode.KAFKA_UNREACHABLE.exception(
            "The topic of channels cannot be read. Check the brokers, and what 'drover acls' prints.",
            cause);
    thread.execute(
        () -> {
          streams.values().forEach(stream -> stream.failLater(why));
          disconnect();
        });
  }

  private void receive(String key, byte[] value) {
    FrameAddress.parse(key)
        .filter(address -> address.to() == self.getAsLong())
        .ifPresent(address -> receive(address, value));
  }

  private void receive(FrameAddress address, byte[] value) {
    String name = address.stream();
    FrameStream stream = streams.get(name);
    Acceptor acceptor =
        address.number() == 0
            ? acceptors.get(name.substring(0, Math.max(0, name.lastIndexOf('/'))))
            : null;
    if (stream == null && acceptor == null) {
      return;
    }
    try {
      Optional<Frame> frame =
          Frame.decode(requireNonNull(cipher).decrypt(value, address.associatedData()));
      if (stream == null) {
        stream = add(name, address.from(), requireNonNull(acceptor).loop(), acceptor.listener());
      }
      stream.receiveLater(address, frame);
    } catch (GeneralSecurityException e) {
      if (stream != null) {
        stream.failLater(
            ErrorCode.KEYSET_MISMATCH.exception(
                "The gateway and the worker cannot read each other's bytes. Give every service the same DROVER_KEYSET."));
      }
    }
  }

  private final class Outlet implements FrameStream.Outlet {
    private final String name;

    Outlet(String name) {
      this.name = name;
    }

    @Override
    public CompletableFuture<?> send(long to, long number, Frame frame) {
      FrameAddress address = new FrameAddress(to, self.getAsLong(), number, name);
      FrameWire current = wire;
      try {
        return current == null
            ? CompletableFuture.failedFuture(Cluster.stoppedAnswering())
            : current.send(
                to,
                address.key(),
                requireNonNull(cipher).encrypt(frame.encode(), address.associatedData()));
      } catch (GeneralSecurityException e) {
        return CompletableFuture.failedFuture(e);
      }
    }

    @Override
    public void forget() {
      acceptors.remove(name);
      streams.remove(name);
    }
  }
}
