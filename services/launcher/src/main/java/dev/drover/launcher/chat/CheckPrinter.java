package dev.drover.launcher.chat;

import dev.drover.launcher.chat.text.Style;
import dev.drover.model.Text;
import dev.drover.model.event.Check;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Remarks;

/** Prints a session's checks, apart from its answers: the command, its output and the verdict. */
public final class CheckPrinter {
  private static final String TOPIC = "check";
  private static final int COMMAND_CHARS = 110;

  private final Screen screen;
  private boolean hasShownOutput;

  public CheckPrinter(Screen screen) {
    this.screen = screen;
  }

  /** For a command that shows nothing else of a turn. */
  public void accept(Payload data) {
    if (data instanceof CheckStarted check) {
      start(check);
    } else if (data instanceof CheckOutput output) {
      output(output.text());
    } else if (data instanceof TurnCompleted end) {
      if (end.check() != null) {
        verdict(end.check());
      }
      // The command itself says why the last attempt has failed.
      if (end.continuesAfterCheck()) {
        screen.line(Style.BAD, "✗ " + Transcript.whyNot(end));
      }
    }
  }

  /** If the check has failed unseen, the end of its output is shown. The turn's end says why. */
  public void verdict(Check check) {
    if (check.passed()) {
      screen.line(Style.GOOD, "✓ The check passed.");
    } else if (!hasShownOutput) {
      output(check.output());
    }
    screen.endLine();
    hasShownOutput = false;
  }

  void start(CheckStarted check) {
    hasShownOutput = false;
    screen.line(Style.BOLD, "● " + Text.oneLine(Remarks.nameOf(check), COMMAND_CHARS));
  }

  void output(String text) {
    hasShownOutput = true;
    screen.show(TOPIC, Style.DIM, text);
  }
}
