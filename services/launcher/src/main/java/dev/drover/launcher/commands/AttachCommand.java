package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Chat;
import dev.drover.launcher.chat.ChatTerminal;
import dev.drover.launcher.chat.EndCondition;
import dev.drover.launcher.chat.Transcript;
import dev.drover.launcher.chat.TurnPages;
import dev.drover.launcher.chat.text.Style;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.conversation.TurnPage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Joins a session's conversation. */
@Command(
    name = "attach",
    description =
        "Show a session's last turns, and chat with it. Esc interrupts a turn, and Ctrl-D leaves.")
public final class AttachCommand implements Callable<Integer> {
  private static final String RECENT_EVENTS = "200";

  @Mixin private SessionArgument session = new SessionArgument();

  @Option(names = "--json", description = "Print each event as a line of JSON.")
  private boolean json;

  @Override
  public Integer call() throws InterruptedException {
    SessionId id = session.id();
    try (ChatTerminal terminal = ChatTerminal.open()) {
      return json ? showEvents(id, terminal) : showTurns(id, terminal);
    }
  }

  private int showTurns(SessionId id, ChatTerminal terminal) throws InterruptedException {
    DroverClient client = session.client();
    TurnPage page = TurnPages.latest(client, client.session(id));
    if (page.more() && terminal.screen().isWatched()) {
      terminal.screen().line(Style.DIM, "For what came before: drover logs " + id);
    }
    List<String> prompts =
        page.turns().stream()
            .flatMap(turn -> Stream.ofNullable(turn.prompt()))
            .filter(prompt -> prompt.cause() == null && prompt.full() == null)
            .map(prompt -> Text.printable(prompt.text()))
            .toList();
    return chat(id, terminal, new Transcript(terminal.screen(), client::wholeData, page).replay())
        .recalling(prompts)
        .run(page.lastSeq());
  }

  private int showEvents(SessionId id, ChatTerminal terminal) throws InterruptedException {
    DroverClient client = session.client();
    Consumer<Received> printer = Transcript.json(terminal.screen());
    List<Received> recent =
        client.events(id, Map.of("tail", RECENT_EVENTS, "deltas", "false")).events();
    recent.forEach(printer);
    // The deltas of a message that is still being written come after the last of these.
    return chat(id, terminal, printer)
        .run(recent.isEmpty() ? 0 : recent.get(recent.size() - 1).seq());
  }

  /** It reads the session again, as what is open must be known from no earlier than the cursor. */
  private Chat chat(SessionId id, ChatTerminal terminal, Consumer<Received> printer) {
    DroverClient client = session.client();
    return new Chat(client, client.session(id), new EndCondition.Conversation(), terminal, printer)
        .onThisMachine(!session.gatewayOptions.isRemote());
  }
}
