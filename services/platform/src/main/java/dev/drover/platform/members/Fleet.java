package dev.drover.platform.members;

import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Every member that one observer knows of.
 *
 * @param position the offset of the last heartbeat that the observer has read
 * @param lastBeats of each worker, and of the incarnation that it has replaced
 * @param superseded workers whose id a later process has taken, and that may not know it yet
 */
public record Fleet(
    List<Member> members,
    long position,
    Map<Incarnation, LastBeat> lastBeats,
    List<Member> superseded) {
  public static final Fleet EMPTY = new Fleet(List.of(), -1);

  /**
   * The latest heartbeat of an incarnation.
   *
   * @param time by its sender's clock, so it is only shown, and decides nothing
   */
  public record LastBeat(Instant time, Heartbeat.Status status) {}

  public Fleet(List<Member> members, long position) {
    this(members, position, Map.of());
  }

  public Fleet(List<Member> members, long position, Map<Incarnation, LastBeat> lastBeats) {
    this(members, position, lastBeats, List.of());
  }

  /**
   * Whether the egress proxy of a worker other than this one may still serve the session. A worker
   * that is lost has stopped serving by itself: see {@link HeartbeatLease}.
   */
  public boolean isServedElsewhere(SessionId session, Incarnation worker) {
    return Stream.concat(all(Role.WORKER), superseded.stream())
        .filter(
            other ->
                other.presence() != Member.Presence.LOST && !other.incarnation().equals(worker))
        .flatMap(other -> other.report().sessions().stream())
        .anyMatch(held -> held.network() != null && held.id().equals(session));
  }

  public Optional<Instant> lastHeard(Incarnation worker) {
    return Optional.ofNullable(lastBeats.get(worker)).map(LastBeat::time);
  }

  public Stream<Member> all(Role role) {
    return members.stream().filter(member -> member.role() == role);
  }

  public Stream<Member> live(Role role) {
    return all(role).filter(Member::isLive);
  }

  /** That very incarnation, unless a later one has replaced it. */
  public Optional<Member> find(Role role, Incarnation incarnation) {
    return all(role).filter(member -> member.incarnation().equals(incarnation)).findFirst();
  }

  /** Whether it fell silent, left or was replaced. One that began past our position is just new. */
  public boolean hasLost(Role role, Incarnation incarnation) {
    return incarnation.rank() <= position
        && find(role, incarnation).map(m -> m.presence() == Member.Presence.LOST).orElse(true);
  }

  /** Whether every member that may still be running knows the format. */
  public boolean allKnow(Format format) {
    return members.stream()
        .allMatch(member -> member.presence() == Member.Presence.LOST || member.knows(format));
  }

  /** Why work waits, if a worker that could take it is draining. */
  public Optional<String> drainOf(Predicate<Member> able) {
    return all(Role.WORKER)
        .filter(worker -> worker.presence() == Member.Presence.LEAVING && able.test(worker))
        .findFirst()
        .map(
            worker ->
                "Worker %s is draining, and no other can take its work. Undo the drain, or start another worker."
                    .formatted(worker.id()));
  }
}
