package dev.drover.launcher.batch;

import dev.drover.client.DroverClient;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.internal.ErrorCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds a session's turn by its id, or by its number. */
final class TurnNames {
  private static final int PAGE = 1000;

  private TurnNames() {}

  /** The first turn that started, of those that are kept, is number 1. */
  static PromptId find(DroverClient client, SessionId session, String name) {
    if (!name.matches("\\d{1,9}")) {
      if (!Ids.isWellFormed(name) || name.startsWith("-")) {
        throw new UsageException("--turn takes a number from 1, or an id from 'drover turns'.");
      }
      return new PromptId(name);
    }
    int number = Integer.parseInt(name);
    if (number == 0) {
      throw new UsageException("The first turn is --turn 1.");
    }
    // A long turn is on several pages.
    Set<PromptId> started = new LinkedHashSet<>();
    TurnQuery query = TurnQuery.LATEST.withoutItems().withLimit(PAGE).withAfter(0L);
    boolean more = true;
    while (more && started.size() < number) {
      TurnPage page = client.turns(session, query);
      page.turns().stream().filter(Turn::hasStarted).map(Turn::id).forEach(started::add);
      query = query.withAfter(page.lastSeq());
      more = page.more();
    }
    if (started.size() < number) {
      throw ErrorCode.TURN_NOT_FOUND.exception(
          "The session has %s. List them with: drover turns %s"
              .formatted(Figures.some(started.size(), "turn"), session));
    }
    return List.copyOf(started).get(number - 1);
  }
}
