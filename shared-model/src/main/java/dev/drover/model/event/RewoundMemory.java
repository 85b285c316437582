package dev.drover.model.event;

import org.jspecify.annotations.Nullable;

/**
 * What one of a session's agents remembers after a rewind.
 *
 * @param conversation the agent's own id for resuming, if it has one
 * @param briefingDue its next prompt carries a digest of the turns that it has not seen
 * @param toldUpTo the {@code seq} up to which the agent's own conversation knows the session
 */
public record RewoundMemory(
    String agent, @Nullable String conversation, boolean briefingDue, long toldUpTo) {

  /** Of an agent that begins anew, and is told of all turns. */
  public static RewoundMemory blank(String agent) {
    return new RewoundMemory(agent, null, true, 0);
  }
}
