package dev.drover.launcher.chat;

/** The user's side of a chat. It is asked for a line, and reports to its listener on any thread. */
public interface Keyboard extends AutoCloseable {
  /** What comes of asking. */
  interface Listener {
    void onLine(String line);

    void onEnd();

    void onCtrlC();
  }

  /** A line editor at a terminal; otherwise plain lines from stdin. */
  static Keyboard open(Listener listener) {
    return Terminals.isInteractive() ? new LineEditor(listener) : new PlainInput(listener);
  }

  /** Asks for one line, without waiting for it. Asking again before it comes does nothing. */
  void ask(String prompt);

  /** Likewise, but the line is neither shown nor remembered. {@code about} names the question. */
  void askSecret(String about, String prompt);

  /** Takes the prompt off the screen, so that something else can be printed. */
  void withdraw();

  @Override
  void close();
}
