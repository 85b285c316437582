package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNull;

import dev.drover.client.DroverClient;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Addressing;
import dev.drover.launcher.chat.Chat;
import dev.drover.launcher.chat.ChatTerminal;
import dev.drover.launcher.chat.EndCondition;
import dev.drover.launcher.chat.StatusText;
import dev.drover.launcher.chat.Transcript;
import dev.drover.launcher.chat.TurnPages;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Queues a prompt. */
@Command(name = "send", description = "Queue a prompt, and print its id.")
public final class SendCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "TEXT",
      description = PromptArgument.HELP)
  private List<String> words = new ArrayList<>();

  @Option(
      names = "--wait",
      description = "Show the turn as 'run' does, and exit with 0 only if it succeeded.")
  private boolean wait;

  @Option(names = "--steer", description = "Join the running turn, instead of waiting for its end.")
  private boolean steer;

  @Option(
      names = "--to",
      paramLabel = "AGENT[:MODEL]",
      description = "Give this one turn to another agent or model.")
  private @Nullable String to;

  @Mixin private Attachments attachments = new Attachments();

  @Option(names = "--json", description = "Print the receipt, or with --wait each event, as JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException, InterruptedException {
    AgentChoice choice = to == null ? null : Addressing.choice(to);
    DroverClient client = session.client();
    SessionView before = session.view();
    if (wait && !before.turns()) {
      throw new UsageException(
          "A line agent has no turn to wait for. Watch it with: drover logs --follow");
    }
    Receipt receipt =
        client.prompt(
            before.id(),
            NewPrompt.of(PromptArgument.read(words))
                .steering(steer)
                .to(choice == null ? null : choice.agent(), choice == null ? null : choice.model())
                .withAttachments(attachments.upload(client)));
    if (!wait) {
      System.out.println(json ? Json.text(receipt) : receipt.id());
      if (before.state() == SessionState.WAITING && !steer) {
        System.err.println(
            "It is queued behind a request. Reply with: drover answer " + before.id());
      } else if (before.hold() != null || before.activity().resumeAt() != null) {
        StatusText.holdup(before).map(Text::printable).ifPresent(System.err::println);
      }
      return 0;
    }
    EndCondition goal = new EndCondition.Turn(requireNonNull(receipt.id()));
    try (ChatTerminal terminal = ChatTerminal.open()) {
      Consumer<Received> printer =
          json
              ? Transcript.json(terminal.screen())
              : new Transcript(
                  terminal.screen(),
                  client::wholeData,
                  TurnPages.upTo(client, before, before.lastSeq()));
      return new Chat(client, before, goal, terminal, printer).run(before.lastSeq());
    }
  }
}
