package dev.drover.agent.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.loop.Loop;
import dev.drover.model.Text;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a protocol of one JSON object per line. Whatever else the program prints, such as banners,
 * colour codes or a question, is kept as {@link Output}.
 */
public final class JsonLineReader implements StreamReader {
  public static final int DEFAULT_MAX_MESSAGE_BYTES = 64 << 20;

  /** What terminals and editors put in front of a line. */
  private static final Pattern DECORATION =
      Pattern.compile("(?:[\\s\\uFEFF]|" + Text.ESCAPE.pattern() + ")*+");

  private static final int PEEK_BYTES = 1024;

  /** Hears what the stream holds, in order. */
  public interface Listener {
    void onMessage(ObjectNode message);

    void onText(Output text);

    /** A line passed the limit. Nothing more is read, as a lost message breaks any protocol. */
    void onOverflow();
  }

  private final Loop loop;
  private final int maxMessageBytes;
  private final Listener listener;
  private final LineBuffer buffer = new LineBuffer();
  private Loop.Timer impatience = Loop.Timer.NONE;
  private boolean overflowed;

  public JsonLineReader(Loop loop, int maxMessageBytes, Listener listener) {
    this.loop = loop;
    this.maxMessageBytes = maxMessageBytes;
    this.listener = listener;
  }

  @Override
  public void accept(byte[] chunk) {
    if (overflowed) {
      return;
    }
    impatience.cancel();
    buffer.split(chunk, line -> read(line, false));
    if (buffer.length() > maxMessageBytes) {
      overflowed = true;
      buffer.clear();
      listener.onOverflow();
    } else if (buffer.length() > 0) {
      impatience = loop.after(TextReader.PATIENCE, this::showUnlessJson);
    }
  }

  @Override
  public void end() {
    impatience.cancel();
    if (buffer.length() > 0) {
      read(buffer.takeAll(), true);
    }
  }

  private void showUnlessJson() {
    String beginning = buffer.peek(PEEK_BYTES);
    if (!beginning.startsWith("{", decorationOf(beginning))) {
      text(buffer.takeSettled(), true);
    }
  }

  private void read(String line, boolean unfinished) {
    int start = decorationOf(line);
    int end = line.lastIndexOf('}') + 1;
    String after = line.substring(end);
    ObjectNode message =
        line.startsWith("{", start) && end > start && decorationOf(after) == after.length()
            ? parse(line.substring(start, end))
            : null;
    if (message == null) {
      text(line, unfinished);
      return;
    }
    String decoration = line.substring(0, start) + after;
    if (!decoration.isBlank()) {
      text(decoration, false);
    }
    listener.onMessage(message);
  }

  private void text(String line, boolean partial) {
    if (!partial || !line.isEmpty()) {
      listener.onText(new Output(Channel.STDOUT, List.of(line), partial));
    }
  }

  private static int decorationOf(String line) {
    if (line.isEmpty() || line.charAt(0) == '{') {
      return 0;
    }
    Matcher decoration = DECORATION.matcher(line);
    return decoration.lookingAt() ? decoration.end() : 0;
  }

  private static @Nullable ObjectNode parse(String json) {
    try {
      return Json.parseObject(json.getBytes(UTF_8));
    } catch (MalformedJsonException e) {
      return null;
    }
  }
}
