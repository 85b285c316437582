package dev.drover.launcher.chat;

import dev.drover.launcher.chat.Keyboard.Field;
import dev.drover.launcher.chat.text.DiffColours;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.Answer;
import dev.drover.model.event.Payload.InteractionRequested;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts a session's requests to the user, and takes only a line that was meant for one as its reply.
 */
final class Asking {
  private final Screen screen;
  private final Keyboard keyboard;
  private final BiConsumer<String, Answer> send;
  private @Nullable InteractionDialog dialog;

  /** {@code send} gets an interaction's id, and its answer. */
  Asking(Screen screen, Keyboard keyboard, BiConsumer<String, Answer> send) {
    this.screen = screen;
    this.keyboard = keyboard;
    this.send = send;
  }

  boolean isOpen() {
    return dialog != null;
  }

  /** The request that is being asked, or else the oldest. One that has closed is asked no more. */
  Optional<InteractionRequested> next(List<InteractionRequested> open) {
    String id = dialog == null ? null : dialog.id();
    Optional<InteractionRequested> current =
        open.stream().filter(asked -> asked.id().equals(id)).findFirst();
    if (current.isEmpty()) {
      dialog = null;
    }
    return current.or(() -> open.stream().findFirst());
  }

  void begin(InteractionRequested asked) {
    dialog = new InteractionDialog(asked);
    show(dialog);
  }

  /** Asks the keyboard for the next reply. */
  void awaitReply() {
    if (dialog != null) {
      String prompt = keyboard.draft().isBlank() ? dialog.prompt() : dialog.strictPrompt();
      keyboard.ask(new Field(dialog.step(), prompt, dialog.isSecret()));
    }
  }

  void typed(Field field, String line) {
    InteractionDialog current = dialog;
    if (current == null || !current.step().equals(field.question())) {
      screen.aside(Style.WARNING, "! That request is no longer open, so your reply was not sent.");
    } else if (!keyboard.draft().isBlank() && current.isStray(line)) {
      // They stopped to think in the middle of a prompt, and went on without looking up.
      keyboard.editDraft(draft -> draft + line);
      screen.aside(
          Style.WARNING,
          "! This request needs an answer first. What you typed is kept with your prompt.");
    } else {
      try {
        current.reply(line).ifPresentOrElse(this::answer, () -> show(current));
      } catch (UsageException e) {
        screen.line(Style.BAD, "! " + e.getMessage());
      }
    }
  }

  void answer(Answer answer) {
    if (dialog != null) {
      String id = dialog.id();
      dialog = null;
      send.accept(id, answer);
    }
  }

  private void show(InteractionDialog asking) {
    screen.endLine();
    screen.verbatim(DiffColours.ofRequest(asking.question()));
  }
}
