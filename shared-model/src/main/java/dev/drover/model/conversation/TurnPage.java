package dev.drover.model.conversation;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.SeqRange;
import dev.drover.model.internal.Records;
import java.util.ArrayList;
import java.util.List;

/**
 * One page of a session's conversation, as it stood at {@code lastSeq}.
 *
 * @param items the items before the first turn. A line agent has no turns, so all of its items are
 *     here.
 * @param turns the turns, oldest first. A turn whose {@code seq} is below {@code firstSeq} has its
 *     earlier items on an earlier page. The last page ends with the queued prompts.
 * @param more whether there is more in the direction that was read
 * @param firstSeq pass this as {@code before} to get the previous page
 * @param lastSeq pass this as {@code after} to get the next page, or the events that follow
 * @param agent the session's own agent at {@code lastSeq}
 * @param lineAgent the session's agent is a line agent
 * @param takenBack a rewind has taken back the turns that started in these ranges. They are the
 *     ranges of the latest rewind, even if that came after {@code lastSeq}.
 */
public record TurnPage(
    List<TurnItem> items,
    List<Turn> turns,
    boolean more,
    long firstSeq,
    long lastSeq,
    String agent,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean lineAgent,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<SeqRange> takenBack) {

  /** What a reading of the whole log starts from. */
  public static TurnPage empty(String agent, boolean lineAgent) {
    return new TurnPage(List.of(), List.of(), false, 0, 0, agent, lineAgent, List.of());
  }

  /** With these ranges, and each turn marked by them. */
  public TurnPage markedBy(List<SeqRange> ranges) {
    List<Turn> marked = turns.stream().map(turn -> turn.markedBy(ranges)).toList();
    return new TurnPage(items, marked, more, firstSeq, lastSeq, agent, lineAgent, ranges);
  }

  /** The page as changes, so that a printer tells the past as it tells what follows. */
  public List<ConversationChange> asChanges() {
    List<ConversationChange> changes = new ArrayList<>();
    items.forEach(item -> tell(item, changes));
    for (Turn turn : turns) {
      if (turn.hasStarted()) {
        changes.add(new ConversationChange.Started(turn));
      } else {
        changes.add(
            turn.status() == Turn.Status.QUEUED
                ? new ConversationChange.Queued(turn)
                : new ConversationChange.Ended(turn));
      }
      for (TurnItem item : turn.items()) {
        if (item.kind().equals(TurnItem.END)) {
          changes.add(new ConversationChange.Ended(turn));
        } else {
          tell(item, changes);
        }
      }
    }
    return changes;
  }

  private static void tell(TurnItem item, List<ConversationChange> changes) {
    boolean isCommand = item.kind().equals(TurnItem.TOOL) || item.kind().equals(TurnItem.CHECK);
    if (!ItemDraft.streams(item.kind()) || item.id() == null) {
      changes.add(new ConversationChange.ItemChanged(item));
      return;
    }
    if (isCommand) {
      changes.add(
          new ConversationChange.ItemChanged(
              Records.with(Records.with(item, "status", TurnItem.RUNNING), "text", null)));
    }
    if (item.text() != null) {
      changes.add(new ConversationChange.TextAdded(item.kind(), item.id(), item.text()));
    }
    if (item.status() != null && !ItemDraft.isOpen(item.status())) {
      changes.add(new ConversationChange.ItemChanged(item));
    }
  }
}
