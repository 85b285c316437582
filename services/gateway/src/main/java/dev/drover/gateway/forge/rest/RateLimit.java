package dev.drover.gateway.forge.rest;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Reads from an answer how long a forge wants to be left alone. */
final class RateLimit {
  private static final Duration SHORTEST = Duration.ofSeconds(1);
  private static final Duration USUAL = Duration.ofMinutes(1);
  private static final Duration LONGEST = Duration.ofHours(1);

  /** A smaller reset counts seconds from now, and a larger one from 1970. */
  private static final long SMALLEST_EPOCH = 1_000_000_000;

  private RateLimit() {}

  /** GitHub refuses with 403 too, and for its secondary limits may send no header. */
  static boolean hasRefused(Answer answer) {
    return answer.status() == 429
        || (answer.status() == 503 && answer.header("Retry-After").isPresent())
        || (answer.status() == 403
            && (isUsedUp(answer)
                || answer.header("Retry-After").isPresent()
                || answer.json().path("message").asText().contains("rate limit")));
  }

  /** Also after an answer that succeeded with the last request of the limit. */
  static Optional<Duration> pauseAfter(Answer answer, Instant now) {
    if (!hasRefused(answer) && !isUsedUp(answer)) {
      return Optional.empty();
    }
    // The forge's times are by its own clock, which may differ from the gateway's.
    Instant sent = date(answer, "Date").orElse(now);
    Duration pause =
        answer
            .number("Retry-After")
            .map(Duration::ofSeconds)
            .or(() -> date(answer, "Retry-After").map(at -> Duration.between(sent, at)))
            .or(() -> isUsedUp(answer) ? untilReset(answer, sent) : Optional.empty())
            .orElse(USUAL);
    return Optional.of(Comparators.min(Comparators.max(pause, SHORTEST), LONGEST));
  }

  private static boolean isUsedUp(Answer answer) {
    return field(answer, "Remaining").filter(remaining -> remaining <= 0).isPresent();
  }

  private static Optional<Duration> untilReset(Answer answer, Instant sent) {
    return field(answer, "Reset")
        .map(reset -> reset < SMALLEST_EPOCH ? reset : reset - sent.getEpochSecond())
        .map(Duration::ofSeconds);
  }

  private static Optional<Long> field(Answer answer, String name) {
    return answer.number("X-RateLimit-" + name).or(() -> answer.number("RateLimit-" + name));
  }

  private static Optional<Instant> date(Answer answer, String header) {
    try {
      return answer
          .header(header)
          .map(text -> ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant());
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
