package dev.drover.launcher.commands;

import dev.drover.client.DroverClient;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Chat;
import dev.drover.launcher.chat.ChatTerminal;
import dev.drover.launcher.chat.EndCondition;
import dev.drover.launcher.chat.Transcript;
import dev.drover.launcher.chat.TurnPages;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.event.OnFailure;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A new session, and its first turn. */
@Command(
    name = "run",
    description = {
      "Run one turn in the current directory; with no prompt, chat.",
      "Starts a server in the background if none runs. Exits with 0 only if the turn succeeded."
    })
public final class RunCommand implements Callable<Integer> {
  private static final int TITLE_CHARS = 80;

  @Parameters(
      index = "0",
      paramLabel = "AGENT",
      description = "An agent that 'drover agents' lists.")
  private String agent = "";

  @Parameters(index = "1..*", paramLabel = "PROMPT", description = PromptArgument.HELP)
  private List<String> words = new ArrayList<>();

  @Mixin private NewSessionOptions options = new NewSessionOptions();

  @Option(names = "--detach", description = "Print the session's id and return at once.")
  private boolean detach;

  @Option(names = "--json", description = "Print each event as a line of JSON.")
  private boolean json;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (agent.strip().chars().anyMatch(Character::isWhitespace)) {
      throw new UsageException(
          "Name an agent before the prompt, as in: drover run claude \"fix the tests\". List the agents with: drover agents");
    }
    options.check(gatewayOptions);
    String prompt = words.isEmpty() ? null : PromptArgument.read(words);
    gatewayOptions.startFor(agent);
    DroverClient client = gatewayOptions.client();

    SessionView session = client.create(options.session(agent, prompt, !detach, gatewayOptions));
    if (detach) {
      System.out.println(json ? Json.text(session) : session.id());
      return 0;
    }
    EndCondition goal = new EndCondition.Conversation();
    if (prompt != null && session.turns()) {
      goal = new EndCondition.Turn(session.currentTurn().orElseThrow());
    } else if (prompt != null) {
      goal = new EndCondition.AgentExit();
    }
    return chat(client, session, goal);
  }

  private int chat(DroverClient client, SessionView session, EndCondition goal)
      throws InterruptedException {
    int exitCode;
    try (ChatTerminal terminal = ChatTerminal.open()) {
      Consumer<Received> printer =
          json
              ? Transcript.json(terminal.screen())
              : new Transcript(terminal.screen(), client::wholeData, TurnPages.start(session))
                  .silentUpTo(session.firstSeq());
      exitCode =
          new Chat(client, session, goal, terminal, printer)
              .denyingUnattended(!options.namesApprovals())
              .onThisMachine(!gatewayOptions.isRemote())
              .run(0);
    }
    if (session.turns() && session.title() == null) {
      nameAfterFirstPrompt(client, session.id());
    }
    if (!session.turns()) {
      client.stop(session.id());
    } else if (!json) {
      System.err.println(
          exitCode != 0 && client.session(session.id()).workspaceError() != null
              ? "The session has no workspace. Correct the cause and run this again, or remove the session with: drover delete "
                  + session.id()
              : exitCode != 0 && session.options().onFailure() == OnFailure.PARK
                  ? "A failure parks this session. To go on: drover resume " + session.id()
                  : "To go on: drover attach " + session.id());
    }
    return exitCode;
  }

  /**
   * The gateway names a session only after a prompt that comes with its creation. The chat would
   * print the change among its turns, so the name is given once the chat is over.
   */
  private static void nameAfterFirstPrompt(DroverClient client, SessionId id) {
    try {
      if (client.session(id).title() == null) {
        client.turns(id, TurnQuery.LATEST.withoutItems().withAfter(0L)).turns().stream()
            .flatMap(turn -> Stream.ofNullable(turn.prompt()))
            .map(prompt -> Text.oneLine(prompt.text(), TITLE_CHARS))
            .findFirst()
            .ifPresent(title -> client.update(id, Json.with(SessionChange.NONE, "title", title)));
      }
    } catch (DroverException e) {
      // The session may have stopped. The chat itself went well, so the command must not fail.
    }
  }
}
