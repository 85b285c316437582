package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.Turn;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.conversation.TurnPrompt;
import dev.drover.model.json.Json;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists a session's turns. */
@Command(
    name = "turns",
    description =
        "List a session's turns, oldest first, with each one's status, check, agent and prompt.")
public final class TurnsCommand implements Callable<Integer> {
  private static final int MAX_LIMIT = 1000;
  private static final int PROMPT_CHARS = 100;

  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "List the latest N turns that have started, at most 1000 (default: 20).")
  private int limit = 20;

  @Option(
      names = "--before",
      paramLabel = "SEQ",
      description = "Only turns before this seq, or before the turn with this id.")
  private @Nullable String before;

  @Option(names = "--json", description = "Print JSON, with all that was said and done in each.")
  private boolean json;

  @Override
  public Integer call() {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new UsageException("--limit must be from 1 to " + MAX_LIMIT + ".");
    }
    SessionId id = session.id();
    TurnQuery query = TurnQuery.LATEST.withLimit(limit).withBefore(before);
    TurnPage page = session.client().turns(id, json ? query : query.withoutItems());
    if (json) {
      System.out.println(Json.text(page));
      return 0;
    }
    Table table = new Table("ID", "STATUS", "AGENT", "BY", "PROMPT");
    for (Turn turn : page.turns()) {
      TurnPrompt prompt = turn.prompt();
      table.add(
          turn.id(),
          statusOf(turn),
          turn.agent() == null && prompt != null ? prompt.agent() : turn.agent(),
          prompt == null ? null : prompt.by(),
          prompt == null ? null : Text.oneLine(prompt.text(), PROMPT_CHARS));
    }
    table.print();
    if (page.lineAgent()) {
      System.err.println("A line agent has no turns. See what it printed with: drover logs " + id);
    } else if (page.more()) {
      System.err.printf("For earlier ones: drover turns %s --before %d%n", id, page.firstSeq());
    }
    return 0;
  }

  private static String statusOf(Turn turn) {
    String check = turn.check() == null ? "" : ", check " + turn.check().status();
    return (turn.status() + check + (turn.takenBack() ? ", taken back" : ""))
        .toLowerCase(Locale.ROOT);
  }
}
