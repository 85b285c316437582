package dev.drover.launcher.chat;

import dev.drover.model.Daemons;
import java.io.IOError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** Editing, history and multi-line paste. What was being typed survives a withdrawn prompt. */
final class LineEditor implements Keyboard {
  private static final char NO_ECHO = 0;

  private final Listener listener;
  private final Map<String, String> drafts = new ConcurrentHashMap<>();
  private @Nullable LineReader reader;
  private @Nullable Thread reading;
  private volatile boolean withdrawn;

  LineEditor(Listener listener) {
    this.listener = listener;
  }

  @Override
  public void ask(String prompt) {
    start(prompt, prompt, null);
  }

  /** JLine keeps a masked line out of its history. */
  @Override
  public void askSecret(String about, String prompt) {
    start(about, prompt, NO_ECHO);
  }

  private void start(String draft, String prompt, @Nullable Character mask) {
    if (reading == null || !reading.isAlive()) {
      LineReader editor = reader();
      withdrawn = false;
      reading = Daemons.named("drover-keyboard").newThread(() -> read(editor, draft, prompt, mask));
      reading.start();
    }
  }

  @Override
  public void withdraw() {
    if (reading == null) {
      return;
    }
    withdrawn = true;
    reading.interrupt();
    try {
      reading.join(TimeUnit.SECONDS.toMillis(5));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    reading = null;
  }

  @Override
  public void close() {
    withdraw();
    try {
      if (reader != null) {
        reader.getTerminal().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(LineReader editor, String draft, String prompt, @Nullable Character mask) {
    try {
      listener.onLine(editor.readLine(prompt, mask, drafts.remove(draft)));
    } catch (UserInterruptException e) {
      drafts.put(draft, e.getPartialLine());
      if (!withdrawn) {
        // JLine keeps an interrupt that comes with a key, and throws it at the next prompt.
        read(editor, draft, prompt, mask);
      }
    } catch (EndOfFileException | IOError e) {
      if (!withdrawn) {
        listener.onEnd();
      }
    }
  }

  /** Opened on first use: most turns never ask for anything. */
  private LineReader reader() {
    if (reader == null) {
      try {
        // Otherwise one Ctrl-C comes both as a key and as a signal.
        System.setProperty(TerminalBuilder.PROP_SOFTWARE_SIGNALS, "false");
        Terminal terminal =
            TerminalBuilder.builder().system(true).dumb(true).signalHandler(this::onSignal).build();
        reader =
            LineReaderBuilder.builder()
                .terminal(terminal)
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                // The transcript prints the line when it is in the log.
                .option(LineReader.Option.ERASE_LINE_ON_FINISH, true)
                .build();
        takeOverCtrlC(reader);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return reader;
  }

  /** JLine would report it by interrupting the thread, which here means only a withdrawn prompt. */
  private void takeOverCtrlC(LineReader editor) {
    editor
        .getWidgets()
        .put(
            LineReader.CALLBACK_INIT,
            () -> {
              editor.getTerminal().handle(Terminal.Signal.INT, this::onSignal);
              return true;
            });
    editor
        .getWidgets()
        .put(
            LineReader.INTERRUPT,
            () -> {
              editor.getBuffer().clear();
              listener.onCtrlC();
              return true;
            });
  }

  private void onSignal(Terminal.Signal signal) {
    if (signal == Terminal.Signal.INT) {
      listener.onCtrlC();
    }
  }
}
