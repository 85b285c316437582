package dev.drover.launcher.chat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.chat.text.Style;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.io.PrintStream;
import org.jspecify.annotations.Nullable;

/** One stream for what the agent says, as it wrote it, and another for what it is doing. */
public final class StreamScreen implements Screen {
  private final PrintStream data;
  private final PrintStream progress;
  private final boolean colour = Terminals.hasColour();

  /** The stream with an unfinished line, and what that line is part of. */
  private @Nullable PrintStream unfinished;

  private String topic = "";

  public StreamScreen(PrintStream data, PrintStream progress) {
    this.data = data;
    this.progress = progress;
  }

  @Override
  public void say(String about, String text) {
    write(data, about, Style.PLAIN, text);
    if (data.checkError()) {
      throw ErrorCode.OUTPUT_CLOSED.exception("The output was closed.");
    }
  }

  @Override
  public void show(String about, Style style, String text) {
    write(progress, about, style, text);
  }

  @Override
  public void json(JsonNode value) {
    data.println(Json.text(value));
  }

  @Override
  public boolean isWatched() {
    return Terminals.isInteractive();
  }

  @Override
  public boolean isInLineOf(String about) {
    return unfinished != null && topic.equals(about);
  }

  @Override
  public void endLine() {
    if (unfinished != null) {
      unfinished.println();
      unfinished = null;
    }
  }

  private void write(PrintStream stream, String about, Style style, String text) {
    if (text.isEmpty()) {
      return;
    }
    if (!topic.equals(about)) {
      endLine();
    }
    String shown = colour ? style.paint(text) : Text.printable(text);
    stream.print(shown);
    stream.flush();
    topic = about;
    unfinished = shown.endsWith("\n") ? null : stream;
  }
}
