package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.conversation.Turn;
import dev.drover.model.event.RewindScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The chat's {@code /rewind}: it shows what would change, and the next line answers. */
final class RewindDialog {
  private static final int LISTED_TURNS = 20;

  private record Offer(NewRewind rewind, RewindPreview preview) {}

  private final DroverClient client;
  private final SessionId session;
  private final Screen screen;
  private final Consumer<Runnable> later;
  private final Consumer<String> giveBack;
  private @Nullable Offer open;

  /** {@code later} runs a task on the chat's thread. */
  RewindDialog(
      DroverClient client,
      SessionId session,
      Screen screen,
      Consumer<Runnable> later,
      Consumer<String> giveBack) {
    this.client = client;
    this.session = session;
    this.screen = screen;
    this.later = later;
    this.giveBack = giveBack;
  }

  /** With no arguments, it lists the turns. */
  void begin(String arguments) {
    if (arguments.isEmpty()) {
      listTurns();
      return;
    }
    NewRewind asked = parse(arguments);
    RewindPreview preview = client.previewRewind(session, asked);
    open = new Offer(asked.asPreviewed(preview), preview);
    RewindText.linesOf(preview).forEach(line -> screen.aside(Style.DIM, line));
    screen.aside(Style.WARNING, "Rewind? Type y or n. /rewind undo takes it back.");
  }

  /** Any line but a yes declines. One that is not a no either is then meant for the chat. */
  boolean takesAsAnswer(String line) {
    Offer offer = open;
    open = null;
    if (offer == null) {
      return false;
    }
    if (line.strip().matches("(?i)y|yes")) {
      screen.aside(Style.DIM, "Rewinding…");
      Daemons.named("drover-rewind").newThread(() -> carryOut(offer)).start();
      return true;
    }
    screen.aside(Style.DIM, "Nothing was rewound.");
    return line.strip().matches("(?i)n|no");
  }

  private NewRewind parse(String arguments) {
    List<String> words = new ArrayList<>(List.of(arguments.split("\\s+", -1)));
    Optional<RewindScope> what = RewindText.scopeNamed(words.get(words.size() - 1));
    what.ifPresent(named -> words.remove(words.size() - 1));
    String target = String.join(" ", words);
    NewRewind rewind;
    if (target.matches("undo( \\d{1,9})?")) {
      rewind = NewRewind.undoing(words.size() == 2 ? Integer.valueOf(words.get(1)) : null);
    } else if (words.size() == 1) {
      rewind = NewRewind.to(TurnNames.find(client, session, target, "/rewind"));
    } else {
      throw new UsageException(
          "Write it as: " + ChatCommand.REWIND.usage() + ". WHAT is both, files or conversation.");
    }
    return rewind.withWhat(what.orElse(null));
  }

  private void listTurns() {
    List<Turn> turns = TurnNames.all(client, session);
    for (int i = Math.max(0, turns.size() - LISTED_TURNS); i < turns.size(); i++) {
      Turn turn = turns.get(i);
      String note = RewindText.noteOn(turn).map(text -> "(" + text + ") ").orElse("");
      screen.aside(Style.DIM, "%3d  %s%s".formatted(i + 1, note, RewindText.promptOf(turn)));
    }
    screen.aside(
        Style.DIM,
        turns.isEmpty()
            ? "There is no turn to go back to yet."
            : "To go back to the end of one: /rewind NUMBER [files|conversation]");
  }

  /** A worker may need long for it, and the chat goes on meanwhile. */
  private void carryOut(Offer offer) {
    try {
      client.rewind(session, offer.rewind());
      RewindPreview.ReturnedPrompt prompt = offer.preview().prompt();
      if (prompt != null) {
        later.accept(() -> returnToInput(prompt));
      }
    } catch (DroverException e) {
      later.accept(() -> screen.aside(Style.BAD, "! " + e.getMessage()));
    }
  }

  private void returnToInput(RewindPreview.ReturnedPrompt prompt) {
    if (!prompt.attachments().isEmpty()) {
      screen.aside(
          Style.WARNING, "The prompt had attachments. To send them again, use: drover send");
    }
    // It was a prompt, and must not become a command of the chat.
    String text = Text.printable(prompt.text());
    giveBack.accept(text.startsWith("!") || text.startsWith("/") ? " " + text : text);
  }
}
