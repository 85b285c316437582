package dev.drover.platform.members;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Incarnation;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Folds the members topic into a {@link Fleet}. Silence is counted in the observer's own beats read
 * back, and not in seconds. So no clock is compared with another, and while Kafka is away or the
 * observer is stalled, nobody is lost.
 */
public final class FleetTracker {
  /** Up to ten seconds, at one beat every two. */
  static final int SILENT_WORKER_BEATS = 5;

  /** Fewer, so that a dead gateway's duty has moved by the time that a dead worker is noticed. */
  private static final int SILENT_BEATS = 4;

  /**
   * A day. A lost worker is remembered so that sessions for its agents wait, and are not refused.
   */
  private static final int FORGOTTEN_BEATS = 43_200;

  private record LastHeartbeat(
      Heartbeat beat, long rank, long offset, Instant time, long atOwnBeat) {
    Incarnation incarnation() {
      return new Incarnation(beat.id(), rank);
    }
  }

  private final Role role;
  private final Incarnation self;
  private final Map<String, LastHeartbeat> latest = new TreeMap<>();

  /** A process that starts again is heard before anyone has released what it held. */
  private final Map<String, LastHeartbeat> replaced = new HashMap<>();

  private long ownBeats;
  private long position = -1;

  public FleetTracker(Role role, Incarnation self) {
    this.role = role;
    this.self = self;
  }

  /** Returns the member that the beat is from, unless a later incarnation has replaced it. */
  public Optional<Member> hear(long offset, Instant time, Heartbeat beat) {
    position = offset;
    long rank = requireNonNullElse(beat.incarnation(), offset);
    LastHeartbeat known = latest.get(beat.key());
    if (known != null && known.rank() > rank) {
      return Optional.empty();
    }
    if (known != null && known.rank() < rank) {
      replaced.put(beat.key(), known);
    }
    if (rank == self.rank()) {
      ownBeats++;
      latest.values().removeIf(heard -> ownBeats - heard.atOwnBeat() > FORGOTTEN_BEATS);
      replaced.keySet().retainAll(latest.keySet());
    }
    LastHeartbeat heard = new LastHeartbeat(beat, rank, offset, time, ownBeats);
    latest.put(beat.key(), heard);
    return Optional.of(member(heard));
  }

  /** Whether every beat from before this process began has been read. */
  boolean isCaughtUp() {
    return position >= self.rank();
  }

  boolean isSuperseded() {
    LastHeartbeat own = latest.get(Heartbeat.key(role, self.id()));
    return own != null && own.rank() > self.rank();
  }

  public Fleet fleet() {
    return new Fleet(
        latest.values().stream().map(this::member).toList(),
        position,
        Stream.concat(replaced.values().stream(), latest.values().stream())
            .filter(heard -> heard.beat().role() == Role.WORKER)
            .collect(
                Collectors.toUnmodifiableMap(
                    LastHeartbeat::incarnation,
                    heard -> new Fleet.LastBeat(heard.time(), heard.beat().status()))),
        replaced.values().stream()
            .filter(heard -> heard.beat().role() == Role.WORKER)
            .filter(heard -> presence(heard) != Member.Presence.LOST)
            .map(this::member)
            .toList());
  }

  private Member member(LastHeartbeat heard) {
    Heartbeat beat = heard.beat();
    return new Member(
        beat.role(),
        heard.incarnation(),
        presence(heard),
        requireNonNullElse(beat.worker(), WorkerReport.NONE),
        beat.url(),
        Format.named(beat.formats()),
        beat.blobStore());
  }

  private Member.Presence presence(LastHeartbeat heard) {
    Heartbeat.Status status = heard.beat().status();
    int tolerated = heard.beat().role() == Role.WORKER ? SILENT_WORKER_BEATS : SILENT_BEATS;
    if (status == Heartbeat.Status.GONE || ownBeats - heard.atOwnBeat() >= tolerated) {
      return Member.Presence.LOST;
    }
    if (status == Heartbeat.Status.LEAVING) {
      return Member.Presence.LEAVING;
    }
    return heard.offset() < self.rank() ? Member.Presence.UNCONFIRMED : Member.Presence.LIVE;
  }
}
