package dev.drover.launcher.chat;

import static java.util.Objects.requireNonNull;

import dev.drover.launcher.chat.text.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jline.keymap.KeyMap;
import org.jline.reader.Binding;
import org.jline.reader.Candidate;
import org.jline.reader.ParsedLine;
import org.jline.reader.Reference;
import org.jline.reader.Widget;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;
import org.jline.utils.InfoCmp.Capability;
import org.jline.utils.NonBlockingReader;
import org.jspecify.annotations.Nullable;

/**
 * JLine's editor with the chat's keys. The rows that are still being written are part of its
 * prompt, so JLine draws them, and keeps the cursor's place. Any thread may draw; one reads.
 */
final class InputLine extends LineReaderImpl implements LiveScreen.Canvas {
  /** Hears of the reading, on its thread. It may throw, to end the line where it stands. */
  interface Watcher {
    /** Before each key, and many times a second while none comes. */
    void beforeKey();

    void afterKey();
  }

  private static final int POLL_MILLIS = 25;
  private static final int ROWS_FOR_TYPING = 6;
  private static final int LISTED_CANDIDATES = 40;

  private final Watcher watcher;
  private List<AttributedString> openRows = List.of();
  private String mark = "";
  private boolean retired;

  /** Whether a list or a search was shown while the last key was waited for. */
  private boolean overList;

  /** The candidates that the last key has asked for, until they come. */
  private @Nullable CompletableFuture<?> awaited;

  InputLine(Terminal terminal, Watcher watcher) throws IOException {
    super(terminal, "drover");
    this.watcher = watcher;
    setParser(new WordParser());
    option(Option.DISABLE_EVENT_EXPANSION, true);
    // The transcript prints the line when it is in the log.
    option(Option.ERASE_LINE_ON_FINISH, true);
    option(Option.HISTORY_IGNORE_SPACE, false);
    option(Option.HISTORY_REDUCE_BLANKS, false);
    option(Option.COMPLETE_MATCHER_TYPO, false);
    option(Option.AUTO_PARAM_SLASH, false);
    variable(SECONDARY_PROMPT_PATTERN, "  ");
    variable(LIST_MAX, LISTED_CANDIDATES);
    variable(TOO_MANY_CANDIDATES, "partial");
    bindKeysForProse();
  }

  /** Runs the action for the key. It must not wait, as nothing is drawn meanwhile. */
  void onKey(String key, Runnable action) {
    Widget widget =
        () -> {
          action.run();
          return true;
        };
    // A list of candidates passes a key on only if its widget has a name.
    String name = "drover-" + KeyMap.display(key);
    getWidgets().put(name, widget);
    keys().bind(new Reference(name), key);
  }

  /**
   * Alt and a key also begin with Esc, and the rest then follows at once. Over a list, Esc closes
   * that.
   */
  void onEscape(Runnable action) {
    onKey(KeyMap.esc() + KeyMap.esc(), action);
    onKey(
        KeyMap.esc(),
        () -> {
          if (peekCharacter(1) >= 0) {
            readCharacter();
          } else if (!overList) {
            action.run();
          }
        });
    requireNonNull(getKeyMaps().get(MENU)).bind(keys().getBound(KeyMap.esc()), KeyMap.esc());
  }

  /** The source gets the text before the word, and the word. Keys are taken while it works. */
  void completeFrom(BiFunction<String, String, CompletableFuture<List<String>>> source) {
    setCompleter(
        (reader, line, candidates) -> {
          CompletableFuture<List<String>> found = source.apply(before(line), line.word());
          if (found.isDone()) {
            found.join().forEach(word -> candidates.add(candidate(word)));
          } else {
            awaited = found;
          }
        });
  }

  /** Reads a line that begins as {@code text}. */
  String read(String shownPrompt, boolean secret, String text) {
    getWidgets()
        .put(
            CALLBACK_INIT,
            () -> {
              mark = shownPrompt;
              composePrompt();
              return true;
            });
    return readLine("", secret ? Character.valueOf('\0') : null, text);
  }

  /** One column stays free: a full row would be joined to the next when the window grows. */
  @Override
  public int width() {
    int columns = window().getColumns();
    return (columns > 1 ? columns : 80) - 1;
  }

  @Override
  public void draw(List<AttributedString> finished, List<AttributedString> open) {
    lock.lock();
    try {
      if (retired) {
        return;
      }
      AttributedString shown = prompt;
      openRows = open;
      composePrompt();
      if (!finished.isEmpty()) {
        printAbove(
            finished.stream().map(row -> Rows.ansi(row) + "\n").collect(Collectors.joining()));
      } else if (reading && !prompt.equals(shown)) {
        redisplay();
      }
    } finally {
      lock.unlock();
    }
  }

  /** A signal closes the terminal while the chat's thread goes on, and that must draw no more. */
  void retire() {
    lock.lock();
    try {
      retired = true;
    } finally {
      lock.unlock();
    }
  }

  /** The terminal has broken or joined the rows, and would do so again unless they are erased. */
  @Override
  protected void handleSignal(Terminal.Signal signal) {
    lock.lock();
    try {
      super.handleSignal(signal);
      if (reading && signal == Terminal.Signal.WINCH) {
        display.update(List.of(), 0);
        terminal.puts(Capability.clr_eos);
        composePrompt();
        redisplay();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Every wait for a key comes through here, also those of a search and of a menu. */
  @Override
  protected <T> T doReadBinding(KeyMap<T> keys, KeyMap<T> local) {
    boolean locked = lock.isHeldByCurrentThread();
    if (locked) {
      lock.unlock();
    }
    try {
      awaitKey();
    } finally {
      if (locked) {
        lock.lock();
      }
    }
    T binding = super.doReadBinding(keys, local);
    watcher.afterKey();
    return binding;
  }

  private void awaitKey() {
    watcher.beforeKey();
    boolean waits = true;
    while (waits) {
      waits = peekCharacter(POLL_MILLIS) == NonBlockingReader.READ_EXPIRED;
      watcher.beforeKey();
      overList = waits ? post != null : overList;
      if (waits && awaited != null && awaited.isDone()) {
        runMacro("\t");
      }
    }
    awaited = null;
  }

  /** Rows that would scroll off the screen could not be drawn again, so only the last are shown. */
  private void composePrompt() {
    int columns = width();
    List<AttributedString> rows = new ArrayList<>();
    for (AttributedString row : openRows) {
      AttributedString spaced =
          new AttributedStringBuilder().tabs(8).append(row).toAttributedString();
      rows.addAll(spaced.columnSplitLength(columns));
    }
    int room = Math.max(2, window().getRows() - ROWS_FOR_TYPING);
    AttributedStringBuilder all = new AttributedStringBuilder();
    rows.subList(Math.max(0, rows.size() - room), rows.size())
        .forEach(row -> all.append(row).append('\n'));
    prompt = all.append(mark).toAttributedString();
  }

  /** While a line is shown, the size that it was drawn for. */
  private Size window() {
    lock.lock();
    try {
      return reading || retired ? size : terminal.getSize();
    } finally {
      lock.unlock();
    }
  }

  private void bindKeysForProse() {
    KeyMap<Binding> keys = keys();
    keys.bind(new Reference(SELF_INSERT), ")", "]", "}");
    keys.bind(new Reference(COMPLETE_WORD), "\t");
    keys.unbind(
        KeyMap.translate("^X^E"), KeyMap.translate("^X^V"), KeyMap.ctrl('O'), KeyMap.alt('a'));
    // Alt-Enter, and Shift-Enter where the terminal tells it from Enter.
    List.of("\033\r", "\033[13;2u", "\033[27;2;13~")
        .forEach(key -> onKey(key, () -> buf.write('\n')));
    getWidgets()
        .put(
            ACCEPT_LINE,
            () -> {
              if (maskingCallback != null
                  || buf.cursor() < buf.length()
                  || buf.prevChar() != '\\') {
                return acceptLine();
              }
              buf.backspace();
              buf.write('\n');
              return true;
            });
  }

  private KeyMap<Binding> keys() {
    return requireNonNull(getKeyMaps().get(MAIN));
  }

  private static String before(ParsedLine line) {
    return line.line().substring(0, line.cursor() - line.word().length());
  }

  /** A directory is no whole word yet. A list shows a path by its last name. */
  private static Candidate candidate(String word) {
    int slash = word.lastIndexOf('/', word.length() - 2);
    String shown = word.startsWith("@") && slash > 0 ? word.substring(slash + 1) : word;
    return new Candidate(word, shown, null, null, null, null, !word.endsWith("/"));
  }
}
