package dev.drover.model.conversation;

/**
 * What an event has done to a conversation, for a printer that cannot draw it all again. Do not
 * count on the items of a change's turn.
 */
public sealed interface ConversationChange {

  /** A prompt waits for its turn. So does a steering prompt that its turn has missed. */
  record Queued(Turn turn) implements ConversationChange {}

  /** The items that follow are this turn's. */
  record Started(Turn turn) implements ConversationChange {}

  /** The one end of a turn. If it is cancelled, it has not started, and another may be running. */
  record Ended(Turn turn) implements ConversationChange {}

  /**
   * More text of a message or a reasoning, or more output of a tool or a check. Each piece is told
   * once, whether it came as a delta or with the whole.
   */
  record TextAdded(String kind, String id, String text) implements ConversationChange {}

  /**
   * An item is new, or has a new status or plan. A message or a reasoning is told only once it is
   * done or cut, and an {@code end} is told as {@link Ended}.
   */
  record ItemChanged(TurnItem item) implements ConversationChange {}
}
