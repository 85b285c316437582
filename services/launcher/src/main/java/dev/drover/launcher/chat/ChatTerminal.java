package dev.drover.launcher.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.Signals;

/** The screen and the keyboard of a chat. However the command ends, the terminal is restored. */
public final class ChatTerminal implements AutoCloseable {
  /** JLine's own shutdown hook would leave the input line on the screen, and its modes set. */
  private static final Map<String, Integer> EXIT_CODES = Map.of("HUP", 129, "TERM", 143);

  private final Screen screen;
  private final Keyboard keyboard;
  private final PrintStream stderr = System.err;
  private boolean restored;

  private ChatTerminal(Screen screen, Keyboard keyboard) {
    this.screen = screen;
    this.keyboard = keyboard;
  }

  /** With an input line, if all three streams are a terminal that can draw one. */
  public static ChatTerminal open() {
    try {
      Optional<Terminal> terminal =
          Terminals.isInteractive() && !Terminals.isDumb() && !isBackgroundJob()
              ? systemTerminal()
              : Optional.empty();
      return terminal.isPresent()
          ? live(terminal.get())
          : new ChatTerminal(new StreamScreen(System.out, System.err), new PlainInput());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Screen screen() {
    return screen;
  }

  Keyboard keyboard() {
    return keyboard;
  }

  @Override
  public void close() {
    try {
      screen.endLine();
      screen.draw("");
    } finally {
      restore();
    }
    if (!keyboard.draft().isBlank()) {
      System.err.println("Not sent: " + Text.printable(keyboard.draft()));
    }
  }

  private synchronized void restore() {
    if (!restored) {
      restored = true;
      System.setErr(stderr);
      keyboard.close();
    }
  }

  private static ChatTerminal live(Terminal terminal) throws IOException {
    LineEditor editor = new LineEditor(terminal);
    ChatTerminal opened =
        new ChatTerminal(new LiveScreen(editor.canvas(), Terminals.hasColour()), editor);
    // What the client says of a slow request goes above the input line too.
    System.setErr(linesTo(editor.canvas()::printAbove));
    EXIT_CODES.forEach((signal, code) -> Signals.register(signal, () -> opened.exit(code)));
    return opened;
  }

  private void exit(int code) {
    try {
      restore();
    } finally {
      System.exit(code);
    }
  }

  /** None if stderr is redirected: the agent's words and its progress then have to stay apart. */
  private static Optional<Terminal> systemTerminal() throws IOException {
    // Otherwise one Ctrl-C comes both as a key and as a signal.
    System.setProperty(TerminalBuilder.PROP_SOFTWARE_SIGNALS, "false");
    try {
      return Optional.of(
          TerminalBuilder.builder()
              .system(true)
              .systemOutput(TerminalBuilder.SystemOutput.SysErr)
              .encoding(UTF_8)
              .dumb(false)
              // Asking the terminal about this would swallow what has been typed ahead.
              .graphemeCluster(false)
              .build());
    } catch (IllegalStateException noTerminal) {
      return Optional.empty();
    }
  }

  /** The system would stop such a job as soon as it changed the terminal's settings. */
  private static boolean isBackgroundJob() {
    try {
      Process ps =
          new ProcessBuilder(
                  "ps", "-o", "stat=", "-p", String.valueOf(ProcessHandle.current().pid()))
              .redirectError(Redirect.DISCARD)
              .start();
      String state = new String(ps.getInputStream().readAllBytes(), UTF_8);
      return !state.isBlank() && !state.contains("+");
    } catch (IOException noPs) {
      return false;
    }
  }

  private static PrintStream linesTo(Consumer<String> printer) {
    ByteArrayOutputStream lines =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void flush() {
            if (count > 0 && buf[count - 1] == '\n') {
              printer.accept(toString(UTF_8));
              reset();
            }
          }
        };
    return new PrintStream(lines, true, UTF_8);
  }
}
