package dev.drover.modules.common;

import static java.util.regex.Pattern.CASE_INSENSITIVE;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds in an error's text when a provider's limit resets. */
final class ResetPhrases {
  /** No plan's period is longer than a month, so a later time is a misreading. */
  private static final Duration FURTHEST = Duration.ofDays(32);

  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");

  private static final String LEAD = "\\b(?:try again|retry|resets?)";
  private static final String ASSIGNED = "[\\\\\"':= ]{1,6}";
  private static final String NUMBER = "(\\d{1,9}(?:\\.\\d{1,12})?)";
  private static final String AMOUNT = NUMBER + ResetValues.UNIT;

  private static final Pattern PART = pattern(AMOUNT);
  private static final Pattern DELAY =
      pattern(
          "(?:%s (?:in|after):? ~?|(?:retry|reset)_?delay%s)((?:%s,? ?(?:and )?){1,4})"
              .formatted(LEAD, ASSIGNED, AMOUNT));
  private static final Pattern SECONDS =
      pattern("\\b(?:retry[-_]after(?:_seconds)?|resets_in_seconds)" + ASSIGNED + NUMBER + "\\b");
  private static final Pattern EPOCH =
      pattern(
          "(?:limit reached\\||(?:resets?_?at|ratelimit-reset)"
              + ASSIGNED
              + ")(\\d{13}|\\d{10})\\b");
  private static final Pattern TIMESTAMP =
      pattern(
          "(?:%s (?:at|on|after) |resets?_?(?:at|timestamp)%s)".formatted(LEAD, ASSIGNED)
              + "(\\d{4}-\\d\\d-\\d\\d)[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|UTC|[+-]\\d\\d:\\d\\d)");
  private static final Pattern CLOCK =
      pattern(
          LEAD
              + " (?:at |on )?(?:(%s)[a-z]* (\\d\\d?)(?:st|nd|rd|th)?,? (?:(\\d{4}),? )?(?:at )?)?"
                  .formatted(String.join("|", MONTHS))
              + "(1[0-2]|0?[1-9])(?::(\\d\\d))? ?([ap])m\\b(?: \\(([\\w/+-]{1,40})\\)| (UTC|GMT)\\b)?");

  private ResetPhrases() {}

  /** A time that is past, or too far ahead, counts as none. */
  static Optional<Instant> find(String text, Instant now) {
    return Stream.of(
            read(EPOCH, text, found -> epoch(found.group(1))),
            read(TIMESTAMP, text, ResetPhrases::timestamp),
            read(DELAY, text, found -> now.plusMillis(millis(found.group(1)))),
            read(SECONDS, text, found -> now.plusMillis(millis(found.group(1) + "s"))),
            read(CLOCK, text, found -> clock(found, now)))
        .flatMap(Optional::stream)
        .filter(time -> time.isAfter(now) && time.isBefore(now.plus(FURTHEST)))
        .findFirst();
  }

  private static Optional<Instant> read(
      Pattern pattern, String text, Function<MatchResult, Instant> reader) {
    Matcher found = pattern.matcher(text);
    try {
      return found.find() ? Optional.of(reader.apply(found)) : Optional.empty();
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static Instant epoch(String digits) {
    return Instant.ofEpochMilli(Long.parseLong(digits) * (digits.length() == 10 ? 1000 : 1));
  }

  private static Instant timestamp(MatchResult found) {
    return OffsetDateTime.parse(
            found.group(1) + "T" + found.group(2) + found.group(3).replace("UTC", "Z"))
        .toInstant();
  }

  private static long millis(String amounts) {
    return (long)
        Math.ceil(
            PART.matcher(amounts.toLowerCase(Locale.ROOT))
                .results()
                .mapToDouble(
                    part -> Double.parseDouble(part.group(1)) * ResetValues.millisIn(part.group(2)))
                .sum());
  }

  /**
   * The next such time. With no zone it is the worker's, on whose machine the CLI printed it. CLIs
   * cut the seconds off, so a time in the current minute means the end of that minute.
   */
  private static Instant clock(MatchResult found, Instant now) {
    String named = found.group(7) != null ? found.group(7) : found.group(8);
    ZoneId zone = named == null ? ZoneId.systemDefault() : ZoneId.of(named);
    LocalTime time =
        LocalTime.of(
            Integer.parseInt(found.group(4)) % 12 + (found.group(6).equalsIgnoreCase("p") ? 12 : 0),
            found.group(5) == null ? 0 : Integer.parseInt(found.group(5)));
    LocalDate today = LocalDate.ofInstant(now, zone);
    LocalDate day =
        found.group(1) == null
            ? today
            : LocalDate.of(
                found.group(3) == null ? today.getYear() : Integer.parseInt(found.group(3)),
                MONTHS.indexOf(found.group(1).toLowerCase(Locale.ROOT)) + 1,
                Integer.parseInt(found.group(2)));
    ZonedDateTime reset = ZonedDateTime.of(day, time, zone);
    if (reset.toInstant().isAfter(now)) {
      return reset.toInstant();
    }
    if (reset.plusMinutes(1).toInstant().isAfter(now) || found.group(3) != null) {
      return reset.plusMinutes(1).toInstant();
    }
    return (found.group(1) == null ? reset.plusDays(1) : reset.plusYears(1)).toInstant();
  }

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, CASE_INSENSITIVE);
  }
}
