package dev.drover.model.json;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * Times in RFC 3339, to the millisecond. Every event has one, and the JDK's formatter would cost
 * more than all its other fields, so it is left with the forms that Drover does not write itself.
 */
final class Times {
  private static final String FORM = "0000-00-00T00:00:00.000Z";
  private static final long YEAR_10000 = 253_402_300_800L;

  private Times() {}

  static String format(Instant time) {
    if (time.getEpochSecond() < 0 || time.getEpochSecond() >= YEAR_10000) {
      return General.FORMAT.format(time);
    }
    LocalDateTime utc = LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    char[] text = FORM.toCharArray();
    put(text, 4, utc.getYear());
    put(text, 7, utc.getMonthValue());
    put(text, 10, utc.getDayOfMonth());
    put(text, 13, utc.getHour());
    put(text, 16, utc.getMinute());
    put(text, 19, utc.getSecond());
    put(text, 23, utc.getNano() / 1_000_000);
    return new String(text);
  }

  /** Throws a {@link DateTimeException} for what {@link Instant#parse} refuses. */
  static Instant parse(String text) {
    // A leap second and 24:00 are times too, but no LocalDateTime.
    if (!hasForm(text) || number(text, 11, 13) > 23 || number(text, 17, 19) > 59) {
      return Instant.parse(text).truncatedTo(ChronoUnit.MILLIS);
    }
    return LocalDateTime.of(
            number(text, 0, 4),
            number(text, 5, 7),
            number(text, 8, 10),
            number(text, 11, 13),
            number(text, 14, 16),
            number(text, 17, 19),
            number(text, 20, 23) * 1_000_000)
        .toInstant(ZoneOffset.UTC);
  }

  private static boolean hasForm(String text) {
    boolean fits = text.length() == FORM.length();
    for (int i = 0; fits && i < text.length(); i++) {
      char c = text.charAt(i);
      fits = FORM.charAt(i) == '0' ? c >= '0' && c <= '9' : c == FORM.charAt(i);
    }
    return fits;
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }

  private static void put(char[] text, int end, int value) {
    for (int i = end - 1, rest = value; rest > 0; i--, rest /= 10) {
      text[i] = (char) ('0' + rest % 10);
    }
  }

  /** Made on first use, which for most programs is never. */
  private static final class General {
    static final DateTimeFormatter FORMAT =
        new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);
  }
}
