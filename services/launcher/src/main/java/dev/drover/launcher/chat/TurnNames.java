package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.internal.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds a session's turn by its id, or by its number. */
public final class TurnNames {
  private static final int PAGE = 1000;

  private TurnNames() {}

  /**
   * The first turn that started, of those that are kept, is number 1.
   *
   * @param argument what the user knows the name as, such as {@code --turn}
   */
  public static PromptId find(
      DroverClient client, SessionId session, String name, String argument) {
    if (!name.matches("\\d{1,9}")) {
      if (!Ids.isWellFormed(name) || name.startsWith("-")) {
        throw new UsageException(
            argument + " takes a number from 1, or an id from 'drover turns'.");
      }
      return new PromptId(name);
    }
    int number = Integer.parseInt(name);
    if (number == 0) {
      throw new UsageException("The first turn is " + argument + " 1.");
    }
    List<Turn> started = first(client, session, number);
    if (started.size() < number) {
      throw ErrorCode.TURN_NOT_FOUND.exception(
          "The session has %d %s. To list them with their numbers: drover rewind %s"
              .formatted(started.size(), started.size() == 1 ? "turn" : "turns", session));
    }
    return started.get(number - 1).id();
  }

  /** Those that have started, in the order of their numbers. */
  public static List<Turn> all(DroverClient client, SessionId session) {
    return first(client, session, Integer.MAX_VALUE);
  }

  private static List<Turn> first(DroverClient client, SessionId session, int atLeast) {
    // A long turn is on several pages.
    Map<PromptId, Turn> started = new LinkedHashMap<>();
    TurnQuery query = TurnQuery.LATEST.withoutItems().withLimit(PAGE).withAfter(0L);
    boolean more = true;
    while (more && started.size() < atLeast) {
      TurnPage page = client.turns(session, query);
      page.turns().stream().filter(Turn::hasStarted).forEach(turn -> started.put(turn.id(), turn));
      query = query.withAfter(page.lastSeq());
      more = page.more();
    }
    return List.copyOf(started.values());
  }
}
