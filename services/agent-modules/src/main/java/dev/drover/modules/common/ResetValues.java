package dev.drover.modules.common;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a value that says when a limit resets, such as a header's. */
public final class ResetValues {
  /** As a delay in seconds this is 31 years, and as a time it is in 2001. */
  private static final double FIRST_EPOCH_SECOND = 1e9;

  private static final Duration FURTHEST = Duration.ofDays(366);
  private static final String NUMBER = "\\d{1,15}(?:\\.\\d{1,9})?";

  /** Its one group is what {@link #millisIn} takes. */
  static final String UNIT =
      " ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?![a-z])";

  private static final Pattern DELAY_PART =
      Pattern.compile("\\G(?:,| |and)*+(" + NUMBER + ")" + UNIT);

  private ResetValues() {}

  /**
   * Takes seconds or milliseconds since 1970, an ISO time with its offset, an HTTP date, or a
   * delay: {@code 90} (seconds), {@code 6m0s} or {@code 2 hours 5 minutes}. Empty for anything
   * else, and for a time more than a year away.
   */
  public static Optional<Instant> parse(String value, Instant now) {
    String text = value.strip();
    return (text.matches(NUMBER)
            ? Optional.of(number(Double.parseDouble(text), now))
            : date(text).or(() -> delay(text.toLowerCase(Locale.ROOT)).map(now::plus)))
        .filter(time -> time.isBefore(now.plus(FURTHEST)));
  }

  private static Instant number(double value, Instant now) {
    if (value < FIRST_EPOCH_SECOND) {
      return now.plusMillis(Math.round(1000 * value));
    }
    return Instant.ofEpochMilli(
        Math.round(value < 1000 * FIRST_EPOCH_SECOND ? 1000 * value : value));
  }

  private static Optional<Instant> date(String text) {
    for (DateTimeFormatter format :
        List.of(DateTimeFormatter.ISO_OFFSET_DATE_TIME, DateTimeFormatter.RFC_1123_DATE_TIME)) {
      try {
        return Optional.of(format.parse(text, Instant::from));
      } catch (DateTimeParseException e) {
        // It may have the next format.
      }
    }
    return Optional.empty();
  }

  private static Optional<Duration> delay(String text) {
    Matcher part = DELAY_PART.matcher(text);
    double millis = 0;
    while (part.find()) {
      millis += Double.parseDouble(part.group(1)) * millisIn(part.group(2));
      if (part.end() == text.length()) {
        return Optional.of(Duration.ofMillis(Math.round(millis)));
      }
    }
    return Optional.empty();
  }

  static long millisIn(String unit) {
    return switch (unit.charAt(0)) {
      case 'd' -> 86_400_000;
      case 'h' -> 3_600_000;
      case 's' -> 1000;
      default -> unit.equals("ms") || unit.startsWith("milli") ? 1 : 60_000;
    };
  }
}
