package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.model.DroverException;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Entry;
import dev.drover.model.internal.ErrorCode;
import java.util.Map;

/** Fetches the page of a conversation from which a {@link Transcript} goes on. */
public final class TurnPages {
  private static final int LATEST_TURNS = 5;
  private static final int MAX_EVENTS = 200;

  private TurnPages() {}

  /** Before the session's first event. */
  public static TurnPage start(SessionView session) {
    return TurnPage.empty(session.agent(), !session.turns());
  }

  /** The last few turns, for someone who joins. */
  public static TurnPage latest(DroverClient client, SessionView session) {
    return read(client, session, LATEST_TURNS, Long.MAX_VALUE);
  }

  /**
   * The turn that an event after the cursor may be part of. What follows can be read without it.
   */
  public static TurnPage upTo(DroverClient client, SessionView session, long cursor) {
    try {
      return cursor < session.firstSeq() ? start(session) : read(client, session, 1, cursor + 1);
    } catch (DroverException unreadable) {
      if (ErrorCode.UNREACHABLE.matches(unreadable)) {
        throw unreadable;
      }
      return start(session);
    }
  }

  private static TurnPage read(DroverClient client, SessionView session, int turns, long before) {
    try {
      return client.turns(
          session.id(),
          new TurnQuery(
              before == Long.MAX_VALUE ? null : String.valueOf(before),
              null,
              turns,
              MAX_EVENTS,
              null));
    } catch (DroverException e) {
      if (!ErrorCode.NOT_FOUND.matches(e)) {
        throw e;
      }
      // A gateway of an earlier release serves only the events.
      Conversation conversation = new Conversation(start(session));
      Map<String, String> query =
          Map.of(
              "before",
              String.valueOf(before),
              "tail",
              String.valueOf(MAX_EVENTS),
              "deltas",
              "false");
      client
          .events(session.id(), query)
          .events()
          .forEach(event -> conversation.apply(new Entry(event.seq(), event.event())));
      return conversation.page();
    }
  }
}
