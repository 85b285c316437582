package dev.drover.launcher.chat;

import dev.drover.model.Daemons;
import java.io.IOError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.jline.keymap.KeyMap;
import org.jline.reader.EndOfFileException;
import org.jline.reader.History;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Attributes;
import org.jline.terminal.Terminal;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an input line open for as long as the chat lasts. A question puts the half-typed prompt
 * aside, and it comes back afterwards. Only the reading thread touches what is typed.
 */
final class LineEditor implements Keyboard, InputLine.Watcher {
  /** After this long without a key, someone in the middle of a line has stopped to look. */
  private static final Duration PAUSE_IN_LINE = Duration.ofMillis(1500);

  private static final Duration PAUSE_AFTER_LINE = Duration.ofMillis(500);
  private static final Duration CLOSING = Duration.ofSeconds(2);

  /** Ends the reading of a line that has not been sent. */
  private static final class Withdrawn extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Terminal terminal;
  private final Attributes original;
  private final InputLine input;
  private final History prompts = new DefaultHistory();
  private final History answers = new DefaultHistory();
  private final Queue<UnaryOperator<String>> edits = new ConcurrentLinkedQueue<>();
  private @Nullable Thread reading;
  private Field current = Field.PROMPT;
  private boolean suspending;
  private volatile Field wanted = Field.PROMPT;
  private volatile String draft = "";
  private volatile boolean inLine;
  private volatile Instant lastKey = Instant.EPOCH;
  private volatile boolean closed;

  /** From here on, the terminal echoes nothing by itself. */
  LineEditor(Terminal terminal) throws IOException {
    this.terminal = terminal;
    original = terminal.enterRawMode();
    input = new InputLine(terminal, this);
    if (System.in.available() > 0) {
      // It was typed ahead, and the terminal has echoed it where the chat is about to print.
      terminal.writer().print("\r\033[K");
      afterKey();
    }
  }

  InputLine canvas() {
    return input;
  }

  @Override
  public void start(Listener listener, Field first, List<String> history) {
    wanted = first;
    prompts.attach(input);
    history.forEach(prompts::add);
    terminal.handle(Terminal.Signal.INT, signal -> listener.onCtrlC());
    input.onKey(KeyMap.ctrl('C'), listener::onCtrlC);
    input.onKey(KeyMap.ctrl('Z'), () -> suspending = true);
    input.onEscape(listener::onEscape);
    input.completeFrom(
        (before, word) ->
            current.isPrompt()
                ? listener.complete(before, word)
                : CompletableFuture.completedFuture(List.of()));
    reading = Daemons.named("drover-keyboard").newThread(() -> read(listener));
    reading.start();
  }

  @Override
  public void ask(Field field) {
    wanted = field;
  }

  @Override
  public boolean isAlwaysOpen() {
    return true;
  }

  @Override
  public boolean isTyping() {
    return lastKey.plus(inLine ? PAUSE_IN_LINE : PAUSE_AFTER_LINE).isAfter(Instant.now());
  }

  @Override
  public String draft() {
    return draft;
  }

  @Override
  public void editDraft(UnaryOperator<String> edit) {
    edits.add(edit);
  }

  @Override
  public void beforeKey() {
    inLine = input.getBuffer().length() > 0;
    if (current.isPrompt()) {
      draft = input.getBuffer().toString();
    }
    if (closed || suspending || !wanted.equals(current) || !edits.isEmpty()) {
      throw new Withdrawn();
    }
  }

  @Override
  public void afterKey() {
    lastKey = Instant.now();
  }

  /** Takes the input line off the screen, and gives the terminal its settings back. */
  @Override
  public void close() {
    closed = true;
    input.retire();
    try (terminal) {
      if (reading != null) {
        reading.join(CLOSING.toMillis());
      }
      applyEdits();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(Listener listener) {
    while (!closed) {
      try {
        readLine(listener);
      } catch (Withdrawn e) {
        if (suspending) {
          suspend();
        }
      } catch (UserInterruptException signalled) {
        Thread.interrupted();
        listener.onCtrlC();
      } catch (EndOfFileException | IOError e) {
        listener.onEnd();
        if (!KeyMap.ctrl('D').equals(input.getLastBinding()) || e instanceof IOError) {
          return;
        }
      }
    }
  }

  private void readLine(Listener listener) {
    applyEdits();
    Field field = wanted;
    current = field;
    input.setHistory(field.isPrompt() ? prompts : answers);
    String line = input.read(field.prompt(), field.secret(), field.isPrompt() ? draft : "");
    inLine = false;
    if (field.isPrompt()) {
      draft = "";
    } else {
      // Who has just answered is reading, and is ready for the next question.
      lastKey = Instant.EPOCH;
    }
    listener.onLine(field, line);
  }

  private void applyEdits() {
    String text = draft;
    for (UnaryOperator<String> edit = edits.poll(); edit != null; edit = edits.poll()) {
      text = edit.apply(text);
    }
    draft = text;
  }

  /** Does what Ctrl-Z does outside the editor. The wait ends when the shell lets the job go on. */
  private void suspend() {
    suspending = false;
    terminal.setAttributes(original);
    try {
      new ProcessBuilder("sh", "-c", "kill -TSTP " + ProcessHandle.current().pid())
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      terminal.enterRawMode();
    }
  }
}
