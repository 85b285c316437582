package dev.drover.model.session;

import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Payload.AgentChanged;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The agents of a session, beyond the one that its settings name. A session's {@code conversation}
 * is that of the agent of its latest epoch; those of the others rest here.
 *
 * @param guest who runs in the latest epoch, if that is not the session's own agent and model
 * @param toldUpTo while a briefing is due, the seq up to which that agent knows the session
 * @param actsUnasked the latest epoch's process has a mode or a permission of its own, with which
 *     it may not ask. No rule reads it.
 * @deprecated Internal to Drover.
 */
@Deprecated
public record Roster(
    @Nullable AgentChoice guest,
    long toldUpTo,
    List<Memory> resting,
    List<OwnChoice> choices,
    boolean actsUnasked) {

  public static final Roster NONE = new Roster(null, 0, List.of(), List.of(), false);

  /** An agent's own conversation, if it has one, and the seq up to which that knows the session. */
  public record Memory(String agent, @Nullable String conversation, long toldUpTo) {}

  /** The model and the mode that an agent has chosen for itself. */
  public record OwnChoice(String agent, AgentChanged changed) {}

  public Optional<Memory> memoryOf(String agent) {
    return resting.stream().filter(memory -> memory.agent().equals(agent)).findFirst();
  }

  AgentChanged changesOf(String agent) {
    return choices.stream()
        .filter(own -> own.agent().equals(agent))
        .map(OwnChoice::changed)
        .findFirst()
        .orElse(AgentChanged.NOTHING);
  }

  Roster withGuest(@Nullable AgentChoice next) {
    return new Roster(next, toldUpTo, resting, choices, actsUnasked);
  }

  Roster withActsUnasked(boolean value) {
    return new Roster(guest, toldUpTo, resting, choices, value);
  }

  Roster toldUpTo(long seq) {
    return new Roster(guest, seq, resting, choices, actsUnasked);
  }

  Roster withResting(String agent, @Nullable Memory memory) {
    Stream<Memory> others = resting.stream().filter(other -> !other.agent().equals(agent));
    return new Roster(
        guest,
        toldUpTo,
        Stream.concat(others, Stream.ofNullable(memory)).toList(),
        choices,
        actsUnasked);
  }

  Roster withOnlyResting(List<Memory> memories) {
    return new Roster(guest, toldUpTo, memories, choices, actsUnasked);
  }

  Roster withChanges(String agent, AgentChanged changed) {
    Stream<OwnChoice> others = choices.stream().filter(other -> !other.agent().equals(agent));
    Stream<OwnChoice> own =
        changed.equals(AgentChanged.NOTHING)
            ? Stream.empty()
            : Stream.of(new OwnChoice(agent, changed));
    return new Roster(guest, toldUpTo, resting, Stream.concat(others, own).toList(), actsUnasked);
  }
}
