package dev.drover.load.stream;

import dev.drover.model.json.Json;
import java.time.Duration;

/**
 * What an agent is asked to write. It ends after {@code count} messages or {@code millis},
 * whichever comes first.
 *
 * <p>A message is {@code ~}, its number in 10 digits, a space, the microsecond of the monotonic
 * clock at which it was due in 16 digits, and words up to its size. After the last comes one that
 * begins with {@code $}, whose number is the count. {@code agent.py} writes the same.
 *
 * @param size the characters of one message, without what a protocol wraps around it
 * @param rate messages a second, or 0 for as many as the pipe takes
 */
public record Load(Kind kind, int size, long count, long millis, int rate) {
  static final char MESSAGE = '~';
  static final char END = '$';
  static final int NUMBER_END = 11;
  static final int DUE_END = 28;
  static final String FILLER = " and so the test passes now that it waits for the lock".repeat(20);

  /** The form of the messages, with the event type that Drover gives them. */
  public enum Kind {
    LINES("output"),
    TEXT("message.delta"),
    EVENTS("plan.updated");

    final String eventType;

    Kind(String eventType) {
      this.eventType = eventType;
    }
  }

  /** Lines of 100 bytes, with their LF. */
  public static Load lines(Duration time) {
    return new Load(Kind.LINES, 99, Long.MAX_VALUE, time.toMillis(), 0);
  }

  /** ACP text updates of a few words. */
  public static Load text(Duration time) {
    return new Load(Kind.TEXT, 40, Long.MAX_VALUE, time.toMillis(), 0);
  }

  /** ACP plans, each of which stays an event of its own. */
  public static Load events(Duration time) {
    return new Load(Kind.EVENTS, 40, Long.MAX_VALUE, time.toMillis(), 0);
  }

  public Load at(int perSecond) {
    return new Load(kind, size, count, millis, perSecond);
  }

  public Load upTo(long messages) {
    return new Load(kind, size, messages, millis, rate);
  }

  public String prompt() {
    return Json.text(this);
  }
}
