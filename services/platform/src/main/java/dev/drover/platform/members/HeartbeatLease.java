package dev.drover.platform.members;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a worker for how long no gateway can count it as lost, and whether one ever has.
 *
 * <p>A gateway loses a worker when five of the gateway's heartbeats follow the worker's last in the
 * members topic. The worker reads that topic too, so it counts along. A gap in which no gateway
 * beat that often, such as an outage of Kafka, therefore leaves no doubt. Thread-safe.
 */
public final class HeartbeatLease {
  /**
   * From when a heartbeat was sent. A gateway's five beats span 8 s, less a second if the first was
   * already on its way, and less two if the gateway adds a beat to say that it is leaving.
   */
  public static final Duration TERM = Duration.ofSeconds(5);

  /**
   * A time on two clocks. The monotonic one cannot be set back, and the wall clock goes on while
   * the machine is suspended.
   */
  public record Stamp(long monotonicMillis, long wallMillis) {}

  private final LongSupplier monotonicMillis;
  private final LongSupplier wallMillis;

  /** By gateway, since the worker's last heartbeat. */
  private final Map<String, Integer> gatewayBeats = new HashMap<>();

  /** Records since then that were compacted away or did not parse. Each may be a gateway's. */
  private long unread;

  private long position = -1;
  private volatile @Nullable Stamp renewed;
  private volatile long returnedAt = -1;
  private volatile Runnable listener = () -> {};

  public HeartbeatLease(LongSupplier monotonicMillis, LongSupplier wallMillis) {
    this.monotonicMillis = monotonicMillis;
    this.wallMillis = wallMillis;
  }

  /** The one listener hears of each renewal, on the thread that reads the heartbeats. */
  public void onRenewal(Runnable listener) {
    this.listener = listener;
  }

  public Stamp now() {
    return new Stamp(monotonicMillis.getAsLong(), wallMillis.getAsLong());
  }

  /** Takes no lock. Ask this before {@link #returnedAt}, which a renewal sets first. */
  public boolean isRunning() {
    Stamp sent = renewed;
    return sent != null
        && monotonicMillis.getAsLong() - sent.monotonicMillis() < TERM.toMillis()
        && wallMillis.getAsLong() - sent.wallMillis() < TERM.toMillis();
  }

  /**
   * The offset of the worker's first heartbeat after a gateway last counted it as lost. It is -1 if
   * none ever has, and above every offset until that heartbeat is read.
   */
  public long returnedAt() {
    return returnedAt;
  }

  /** One of the worker's own heartbeats has been read. */
  public void onOwnHeartbeat(long offset, Stamp sent) {
    synchronized (this) {
      advanceTo(offset);
      if (returnedAt == Long.MAX_VALUE) {
        returnedAt = offset;
      }
      gatewayBeats.clear();
      unread = 0;
      renewed = sent;
    }
    listener.run();
  }

  public synchronized void onOtherHeartbeat(long offset, Role role, String id) {
    if (role == Role.GATEWAY && renewed != null && returnedAt != Long.MAX_VALUE) {
      gatewayBeats.merge(id, 1, Integer::sum);
    }
    advanceTo(offset);
  }

  private void advanceTo(long offset) {
    unread += offset - position - 1;
    position = offset;
    int most = gatewayBeats.values().stream().max(Integer::compare).orElse(0);
    if (renewed != null && most + unread >= FleetTracker.SILENT_WORKER_BEATS) {
      returnedAt = Long.MAX_VALUE;
    }
  }
}
