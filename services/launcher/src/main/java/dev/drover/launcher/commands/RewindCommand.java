package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNull;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.RewindText;
import dev.drover.launcher.chat.TurnNames;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.conversation.Turn;
import dev.drover.model.event.RewindScope;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Puts a session back to the end of a turn. */
@Command(
    name = "rewind",
    description =
        "Put the files and the conversation back to the end of a turn. With no turn, list them.")
public final class RewindCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TURN",
      description =
          "The last turn to keep, by its number or its id. With --undo, a rewind's number.")
  private @Nullable String target;

  @Option(
      names = "--what",
      paramLabel = "WHAT",
      description =
          "both, files or conversation (default: both, or what the undone rewind put back).")
  private @Nullable String what;

  @Option(names = "--undo", description = "Go to the moment before a rewind (default: the latest).")
  private boolean undo;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  private boolean yes;

  @Override
  public Integer call() {
    RewindScope scope =
        what == null
            ? null
            : RewindText.scopeNamed(what)
                .orElseThrow(() -> new UsageException("--what takes both, files or conversation."));
    DroverClient client = session.client();
    SessionId id = session.id();
    if (!undo && target == null) {
      if (yes || what != null) {
        throw new UsageException("Name the turn to go back to. To list them: drover rewind " + id);
      }
      listTurns(client, id);
      return 0;
    }
    NewRewind asked =
        undo
            ? NewRewind.undoing(numberToUndo())
            : NewRewind.to(TurnNames.find(client, id, requireNonNull(target), "TURN"));
    RewindPreview preview = client.previewRewind(id, asked.withWhat(scope));
    RewindText.linesOf(preview).forEach(System.err::println);
    if (!yes && !UserInput.confirms("Rewind?")) {
      System.err.println("Nothing was rewound. To rewind without being asked, pass --yes.");
      return 1;
    }
    client.rewind(id, asked.asPreviewed(preview));
    System.err.println("Rewound. To take that back: drover rewind " + id + " --undo");
    if (preview.prompt() != null) {
      System.err.println("The prompt that was taken back:");
      System.out.println(Text.printable(preview.prompt().text()));
    }
    return 0;
  }

  private @Nullable Integer numberToUndo() {
    if (target != null && !target.matches("\\d{1,9}")) {
      throw new UsageException("--undo takes a rewind's number, as 'drover logs' shows it.");
    }
    return target == null ? null : Integer.valueOf(target);
  }

  private static void listTurns(DroverClient client, SessionId id) {
    Table table = new Table("TURN", "ID", "STATUS", "PROMPT");
    int number = 0;
    for (Turn turn : TurnNames.all(client, id)) {
      String status = turn.status().name().toLowerCase(Locale.ROOT);
      table.add(
          ++number, turn.id(), RewindText.noteOn(turn).orElse(status), RewindText.promptOf(turn));
    }
    table.print();
    System.err.println(
        number == 0
            ? "There is no turn to go back to yet."
            : "To go back to the end of one: drover rewind " + id + " TURN");
  }
}
