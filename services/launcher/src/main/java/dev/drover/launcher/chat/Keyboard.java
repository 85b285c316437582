package dev.drover.launcher.chat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** The user's side of a chat. It reports to its listener on any thread. */
interface Keyboard extends AutoCloseable {
  /**
   * What a line is typed for.
   *
   * @param question names the question that it answers; empty for a prompt
   * @param secret the line is neither shown nor remembered
   */
  record Field(String question, String prompt, boolean secret) {
    static final Field PROMPT = new Field("", "> ", false);

    boolean isPrompt() {
      return question.isEmpty();
    }
  }

  /** What the user does. Only {@link #onLine} and {@link #onEnd} may wait. */
  interface Listener {
    void onLine(Field field, String line);

    void onEnd();

    void onCtrlC();

    void onEscape();

    /** What the word may become. It is asked again once the future is done. */
    CompletableFuture<List<String>> complete(String before, String word);
  }

  /** {@code history} is what the Up key recalls, oldest first. */
  void start(Listener listener, Field first, List<String> history);

  /** Says what the next line is for, without waiting for it. */
  void ask(Field field);

  /** The last line has been dealt with, so asking is for another. */
  default void lineTaken() {}

  /** Whether it takes keys at all times, and not only when it is asked for a line. */
  default boolean isAlwaysOpen() {
    return false;
  }

  /** Whether the next keys are likely to go on with what is being typed. */
  default boolean isTyping() {
    return false;
  }

  /** The prompt that is being typed, or that a question has put aside. */
  default String draft() {
    return "";
  }

  default void editDraft(UnaryOperator<String> edit) {}

  @Override
  default void close() {}
}
