package dev.drover.gateway.automations;

import static java.util.Objects.requireNonNullElse;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.drover.gateway.api.Problem;
import dev.drover.model.Text;
import dev.drover.model.api.Schedule;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The instants of a {@link Schedule}. The library finds times on a clock that never changes, and
 * this class says what becomes of them when a zone's clocks do. Immutable.
 */
final class CronSchedule {
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
  private static final int MAX_CHARS = 500;
  private static final int HOURS = 24;

  /** It begins the 28 years in which each date falls on each day of the week. */
  private static final LocalDateTime SOME_MIDNIGHT = LocalDateTime.of(2028, 1, 1, 0, 0);

  private final ExecutionTime times;
  private final ZoneId zone;

  /** Such a schedule is about intervals, and not about a time of day. */
  private final boolean isForEveryHour;

  /** Throws a {@link DroverException} that says what is wrong with the schedule. */
  CronSchedule(Schedule schedule) {
    String[] fields = schedule.cron().strip().split("\\s+", -1);
    if (fields.length != 5 || schedule.cron().length() > MAX_CHARS) {
      throw Problem.invalid(
          "'schedule.cron' has five fields: minute, hour, day of the month, month and day of the week. For example, '30 2 * * 1-5'.");
    }
    zone = zoneOf(requireNonNullElse(schedule.timezone(), "UTC"));
    times = parse(String.join(" ", fields));
    if (times.nextExecution(SOME_MIDNIGHT.atZone(ZoneOffset.UTC)).isEmpty()) {
      throw Problem.invalid("'schedule.cron' names a date that never comes.");
    }
    ExecutionTime hours = parse("0 " + fields[1] + " * * *");
    isForEveryHour =
        IntStream.range(0, HOURS)
            .allMatch(hour -> hours.isMatch(SOME_MIDNIGHT.withHour(hour).atZone(ZoneOffset.UTC)));
  }

  ZoneId zone() {
    return zone;
  }

  /** Every firing after that instant, in order. */
  Stream<Instant> after(Instant start) {
    return Stream.iterate(next(start), this::next);
  }

  Instant next(Instant after) {
    return isForEveryHour ? nextInRealTime(after) : nextTimeOfDay(after);
  }

  /** The last firings in that time, oldest first. It does not visit all of a long outage's. */
  List<Instant> lastBetween(Instant after, Instant upTo, int most) {
    for (Duration back = Duration.ofHours(2); ; back = back.multipliedBy(2)) {
      boolean isWhole = !upTo.minus(back).isAfter(after);
      List<Instant> found =
          after(isWhole ? after : upTo.minus(back)).takeWhile(at -> !at.isAfter(upTo)).toList();
      if (isWhole || found.size() >= most) {
        return found.subList(Math.max(0, found.size() - most), found.size());
      }
    }
  }

  private Instant nextTimeOfDay(Instant after) {
    return Stream.iterate(
            nextOnTheClock(LocalDateTime.ofInstant(after, zone)), this::nextOnTheClock)
        .map(this::firstInstantOf)
        .filter(after::isBefore)
        .findFirst()
        .orElseThrow();
  }

  private Instant firstInstantOf(LocalDateTime time) {
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    return change != null && change.isGap() ? change.getInstant() : time.atZone(zone).toInstant();
  }

  private Instant nextInRealTime(Instant after) {
    Instant from = after;
    while (true) {
      Instant soonest = from.plusSeconds(1);
      ZoneOffset offset = zone.getRules().getOffset(soonest);
      Instant found = nextOnTheClock(LocalDateTime.ofInstant(from, offset)).toInstant(offset);
      ZoneOffsetTransition change = zone.getRules().nextTransition(soonest);
      if (change == null || found.isBefore(change.getInstant())) {
        return found;
      }
      from = change.getInstant().minusSeconds(1);
    }
  }

  private LocalDateTime nextOnTheClock(LocalDateTime after) {
    return times
        .nextExecution(after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
        .orElseThrow()
        .toLocalDateTime();
  }

  private static ExecutionTime parse(String cron) {
    try {
      return ExecutionTime.forCron(PARSER.parse(cron).validate());
    } catch (RuntimeException e) {
      throw Problem.invalid(
          "'schedule.cron' is not valid: %s."
              .formatted(
                  Text.oneLine(String.valueOf(e.getMessage()), 200)
                      .replaceAll("^Failed to parse cron expression\\. |[.!]$", "")));
    }
  }

  private static ZoneId zoneOf(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw Problem.invalid(
          "'schedule.timezone' is no time zone: '%s'. Give a name such as %s."
              .formatted(
                  Text.oneLine(name, 60),
                  Text.nearest(name, ZoneId.getAvailableZoneIds()).orElse("Europe/Berlin")));
    }
  }
}
