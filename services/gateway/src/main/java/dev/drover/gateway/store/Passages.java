package dev.drover.gateway.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The text that a run of one session's events adds to the search index. After each prompt, only the
 * first {@value #PRINTED_CHARS} characters of output count, and the first {@value #WRITTEN_CHARS}
 * of all other text.
 */
final class Passages {
  static final int PRINTED_CHARS = 256 * 1024;
  static final int WRITTEN_CHARS = 1024 * 1024;

  private static final char ESC = 0x1b;
  private static final Set<String> PRINTED = Set.of("output", "tool.output", "check.output");
  private static final Set<String> PROMPTING =
      Set.of("prompt.submitted", "turn.started", "session.created", "turn.imported");

  /** Where each type of event has its text. */
  private static final Map<String, String> TEXT =
      Map.ofEntries(
          Map.entry("session.created", "/data/prompt/text"),
          Map.entry("session.resumed", "/data/note/text"),
          Map.entry("prompt.submitted", "/data/text"),
          Map.entry("turn.imported", "/data"),
          Map.entry("message.completed", "/data/text"),
          Map.entry("reasoning.completed", "/data/text"),
          Map.entry("tool.started", "/data/title"),
          Map.entry("tool.output", "/data/text"),
          Map.entry("check.output", "/data/text"),
          Map.entry("output", "/data/lines"),
          Map.entry("file.changed", "/data/path"),
          Map.entry("turn.completed", "/data/error/message"));

  /** {@code millis} places it among all others, and never falls within a session. */
  record Passage(SessionId session, long seq, String type, String time, long millis, String text) {}

  /**
   * How far a session is indexed.
   *
   * @param last the seq of its last event that has to be
   * @param millis of its latest passage
   */
  record Progress(
      SessionId session, long cursor, long last, long printed, long written, long millis) {}

  private final Progress from;
  private final long nowMillis;
  private final List<Passage> found = new ArrayList<>();
  private long cursor;
  private long printed;
  private long written;
  private long millis;
  private long chars;

  Passages(Progress from, Instant now) {
    this.from = from;
    this.nowMillis = now.toEpochMilli();
    cursor = from.cursor();
    printed = from.printed();
    written = from.written();
    millis = from.millis();
  }

  /** Whether an event of this type can add to the index, or change what later ones add. */
  static boolean matters(String type) {
    return TEXT.containsKey(type) || PROMPTING.contains(type);
  }

  /** Like {@link #matters}, but not for the text of a turn that has used up its share. */
  boolean wants(String type) {
    return PROMPTING.contains(type) || (TEXT.containsKey(type) && roomFor(type) > 0);
  }

  void add(PublishedEvent event) {
    cursor = event.seq();
    if (PROMPTING.contains(event.type())) {
      printed = 0;
      written = 0;
    }
    String place = TEXT.get(event.type());
    if (place == null || roomFor(event.type()) <= 0) {
      return;
    }
    JsonNode json = event.tree();
    String whole = textOf(json.at(place));
    String text = whole.substring(0, (int) Math.min(whole.length(), roomFor(event.type())));
    if (PRINTED.contains(event.type())) {
      printed += text.length() + 1;
    } else {
      written += text.length() + 1;
    }
    if (!text.isBlank()) {
      JsonNode time = json.path("time");
      millis =
          Math.max(millis, Math.min(nowMillis, Json.convert(time, Instant.class).toEpochMilli()));
      found.add(
          new Passage(
              from.session(), event.seq(), event.type(), time.asText(), millis, plain(text)));
      chars += text.length();
    }
  }

  /** Every event that had to be read has been. */
  void finish() {
    cursor = from.last();
  }

  SessionId session() {
    return from.session();
  }

  List<Passage> found() {
    return found;
  }

  long chars() {
    return chars;
  }

  long cursor() {
    return cursor;
  }

  long printed() {
    return printed;
  }

  long written() {
    return written;
  }

  private long roomFor(String type) {
    return PRINTED.contains(type) ? PRINTED_CHARS - printed : WRITTEN_CHARS - written;
  }

  private static String textOf(JsonNode found) {
    if (found.has("steps")) {
      return Stream.of("prompt", "title", "text")
          .flatMap(field -> found.findValuesAsText(field).stream())
          .collect(Collectors.joining("\n"));
    }
    return found.isArray()
        ? found.valueStream().map(JsonNode::asText).collect(Collectors.joining("\n"))
        : found.asText("");
  }

  /** A colour code would otherwise be the start of the word after it. */
  private static String plain(String text) {
    String uncoloured = text.indexOf(ESC) < 0 ? text : Text.ESCAPE.matcher(text).replaceAll("");
    return uncoloured.replace('\0', ' ');
  }
}
