package dev.drover.launcher.chat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.chat.text.StyledLine;
import java.util.List;

/**
 * Where a conversation is printed. All text is made printable here, so nothing from an agent can
 * act on the terminal. Text {@code about} another thing than the last starts a new line.
 */
public interface Screen {
  /** Adds to what the agent has printed. */
  void say(String about, String text);

  /** Adds to a message, which is Markdown. */
  default void message(String about, String text) {
    say(about, text);
  }

  /** Adds to what the agent is doing. */
  void show(String about, Style style, String text);

  default void line(Style style, String text) {
    endLine();
    show("", style, text + "\n");
  }

  /** A line that is no part of the answer, and so need not break into what is being written. */
  default void aside(Style style, String text) {
    line(style, text);
  }

  /** Likewise, but never broken at its spaces. */
  default void verbatim(List<StyledLine> lines) {
    lines.forEach(line -> line(line.style(), line.text()));
  }

  /** Whether these were among the last verbatim lines. */
  default boolean hasJustShown(List<StyledLine> lines) {
    return false;
  }

  /** One line of JSON, which has escaped its own control characters. */
  void json(JsonNode value);

  /** Sets the next turn apart, where that helps. */
  default void gap() {}

  /** In columns. */
  default int width() {
    return 80;
  }

  /** Whether a person reads it, and no script. */
  boolean isWatched();

  boolean isInLineOf(String about);

  void endLine();

  /** Shows all that was added, and under it a status that the next one replaces. */
  default void draw(String status) {}
}
