package dev.drover.platform.members;

import dev.drover.model.Incarnation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every member that one observer knows of.
 *
 * @param position the offset of the last heartbeat that the observer has read
 */
public record Fleet(List<Member> members, long position) {
  public static final Fleet EMPTY = new Fleet(List.of(), -1);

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
}
