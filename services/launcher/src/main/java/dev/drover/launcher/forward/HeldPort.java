package dev.drover.launcher.forward;

import static java.io.OutputStream.nullOutputStream;

import dev.drover.client.DroverClient;
import dev.drover.client.SessionChannel;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Hold;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a session's port open, across the session's epochs and the gateway's restarts. */
final class HeldPort {
  private static final Duration REOPENING_PATIENCE = Duration.ofMinutes(10);
  private static final Duration CONNECTING_PATIENCE = Duration.ofMinutes(1);
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long MAX_PAUSE_MILLIS = 3000;

  /** What a move, a restart or a burst of connections causes. Any other refusal is final. */
  private static final Set<String> PASSING =
      Set.of(
          "cancelled",
          "channel_closed",
          "no_workers",
          "not_ready",
          "outcome_unknown",
          "overloaded",
          "rate_limited",
          "too_many_channels",
          "unreachable",
          "worker_lost",
          "worker_unreachable");

  private final DroverClient client;
  private final SessionId session;
  private final int port;
  private final Consumer<String> remarks;

  /** A session that is parked at the start may be woken, as the person has asked for that. */
  private final @Nullable Hold holdAtStart;

  private volatile SessionChannel channel;

  /** Blocks until the port is open. */
  HeldPort(DroverClient client, SessionId session, int port, Consumer<String> remarks) {
    this.client = client;
    this.session = session;
    this.port = port;
    this.remarks = remarks;
    this.holdAtStart = client.session(session).hold();
    this.channel = client.open(session, new ChannelRequest.Port(port), remarks);
  }

  /** Blocks, and throws the reason when the port cannot be held any longer. */
  void keep() throws IOException {
    while (true) {
      try (SessionChannel held = channel) {
        held.transferTo(nullOutputStream(), nullOutputStream());
      } catch (DroverException e) {
        if (!PASSING.contains(e.code())) {
          throw e;
        }
        remarks.accept("Port %d was closed. %s".formatted(port, e.getMessage()));
      }
      channel = persist(REOPENING_PATIENCE, this::reopen);
      remarks.accept("Port %d is open again.".formatted(port));
    }
  }

  /** Blocks. While the port is being opened again, the connection waits. */
  SessionChannel connect() {
    return persist(
        CONNECTING_PATIENCE,
        () -> client.open(session, new ChannelRequest.Connection(port), reason -> {}));
  }

  private SessionChannel reopen() {
    Hold hold = client.session(session).hold();
    if (hold != null && !hold.equals(holdAtStart)) {
      throw ErrorCode.CONFLICT.exception(
          "The session has been parked. To wake it, run drover forward again.");
    }
    return client.open(session, new ChannelRequest.Port(port), reason -> {});
  }

  private static SessionChannel persist(Duration patience, Supplier<SessionChannel> attempt) {
    long since = System.nanoTime();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
      try {
        return attempt.get();
      } catch (DroverException e) {
        if (!PASSING.contains(e.code()) || System.nanoTime() - since > patience.toNanos()) {
          throw e;
        }
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw ErrorCode.INTERRUPTED.exception("The thread was interrupted.");
      }
    }
  }
}
