package dev.drover.launcher.chat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.chat.text.MarkdownStream;
import dev.drover.launcher.chat.text.Rows;
import dev.drover.launcher.chat.text.Style;
import dev.drover.launcher.chat.text.StyledLine;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStringBuilder;

/**
 * The screen above an input line. Finished rows are printed, and scroll away. What is still being
 * written is drawn again with the input line, so the two never share a row.
 */
final class LiveScreen implements Screen {
  /** What it draws on. */
  interface Canvas {
    int width();

    /** Prints the finished rows, and shows the open ones in place of the last. */
    void draw(List<AttributedString> finished, List<AttributedString> open);
  }

  /** A line that never ends is printed in parts of this size. */
  private static final int MAX_OPEN_CHARS = 16_000;

  private final Canvas canvas;
  private final boolean colour;
  private final List<AttributedString> finished = new ArrayList<>();
  private final AttributedStringBuilder unfinished = new AttributedStringBuilder();
  private List<StyledLine> lastVerbatim = List.of();
  private String topic = "";
  private boolean wraps;
  private MarkdownStream markdown = new MarkdownStream();
  private String messageId = "";

  /** Without colour, Markdown stays as it was written. */
  LiveScreen(Canvas canvas, boolean colour) {
    this.canvas = canvas;
    this.colour = colour;
  }

  @Override
  public void say(String about, String text) {
    write(about, Style.PLAIN, text, false);
  }

  @Override
  public void message(String about, String text) {
    if (!colour) {
      say(about, text);
      return;
    }
    turnTo(about);
    if (!messageId.equals(about)) {
      messageId = about;
      markdown = new MarkdownStream();
    }
    markdown.add(text);
  }

  @Override
  public void show(String about, Style style, String text) {
    write(about, style, text, true);
  }

  @Override
  public void aside(Style style, String text) {
    settle();
    for (String line : text.split("\r?\n", -1)) {
      finished.addAll(Rows.wrap(styled(style, line), width()));
    }
  }

  @Override
  public void verbatim(List<StyledLine> lines) {
    settle();
    lines.forEach(line -> finished.add(styled(line.style(), line.text())));
    lastVerbatim = lines;
  }

  @Override
  public boolean hasJustShown(List<StyledLine> lines) {
    return Collections.indexOfSubList(lastVerbatim, lines) >= 0;
  }

  @Override
  public void json(JsonNode value) {
    finished.add(new AttributedString(Json.text(value)));
  }

  @Override
  public void gap() {
    line(Style.PLAIN, "");
  }

  @Override
  public int width() {
    return canvas.width();
  }

  @Override
  public boolean isWatched() {
    return true;
  }

  @Override
  public boolean isInLineOf(String about) {
    return unfinished.length() > 0 && topic.equals(about);
  }

  @Override
  public void endLine() {
    if (isInMessage()) {
      finished.addAll(markdown.takeAll(width()));
    } else if (unfinished.length() > 0) {
      finishLine();
    }
    topic = "";
  }

  @Override
  public void draw(String status) {
    settle();
    List<AttributedString> open = new ArrayList<>();
    if (isInMessage()) {
      open.addAll(markdown.open(width()));
    } else if (unfinished.length() > 0) {
      open.addAll(unfinishedRows());
    }
    if (!status.isEmpty()) {
      open.addAll(Rows.wrap(styled(Style.DIM, status), width()));
    }
    canvas.draw(List.copyOf(finished), open);
    finished.clear();
  }

  private void write(String about, Style style, String text, boolean breaksAtSpaces) {
    if (text.isEmpty()) {
      return;
    }
    turnTo(about);
    wraps = breaksAtSpaces;
    String[] lines = Text.printable(text).split("\n", -1);
    for (int i = 0; i < lines.length; i++) {
      unfinished.append(styled(style, lines[i]));
      if (i < lines.length - 1 || unfinished.length() > MAX_OPEN_CHARS) {
        finishLine();
      }
    }
  }

  private void turnTo(String about) {
    if (!topic.equals(about)) {
      endLine();
      topic = about;
    }
  }

  private boolean isInMessage() {
    return !topic.isEmpty() && topic.equals(messageId) && unfinished.length() == 0;
  }

  private void settle() {
    if (isInMessage()) {
      finished.addAll(markdown.takeSettled(width()));
    }
  }

  private void finishLine() {
    finished.addAll(unfinishedRows());
    unfinished.setLength(0);
  }

  private List<AttributedString> unfinishedRows() {
    AttributedString line = unfinished.toAttributedString();
    return wraps ? Rows.wrap(line, width()) : List.of(line);
  }

  private AttributedString styled(Style style, String text) {
    return Rows.styled(colour ? style : Style.PLAIN, text);
  }
}
