package dev.drover.gateway.automations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.DroverException;
import dev.drover.model.api.Schedule;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronScheduleTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a skipped time runs at the change      | 30 2 * * *    | Europe/Berlin       | 2026-03-28T00:00:00Z | 2026-03-28T01:30:00Z 2026-03-29T01:00:00Z 2026-03-30T00:30:00Z
          skipped times run once between them    | 0,30 2,3 * * * | Europe/Berlin      | 2026-03-29T00:00:00Z | 2026-03-29T01:00:00Z 2026-03-29T01:30:00Z 2026-03-30T00:00:00Z
          a repeated time runs the first time    | 30 2 * * *    | Europe/Berlin       | 2026-10-24T00:00:00Z | 2026-10-24T00:30:00Z 2026-10-25T00:30:00Z 2026-10-26T01:30:00Z
          also when asked within the second pass | 30 2 * * *    | Europe/Berlin       | 2026-10-25T01:10:00Z | 2026-10-26T01:30:00Z
          every hour has no gap in autumn        | 15 * * * *    | Europe/Berlin       | 2026-10-24T23:30:00Z | 2026-10-25T00:15:00Z 2026-10-25T01:15:00Z 2026-10-25T02:15:00Z
          and no extra firing in spring          | 15 0-23 * * * | Europe/Berlin       | 2026-03-28T23:30:00Z | 2026-03-29T00:15:00Z 2026-03-29T01:15:00Z 2026-03-29T02:15:00Z
          a midnight that is skipped             | 0 0 * * *     | America/Santiago    | 2026-09-05T12:00:00Z | 2026-09-06T04:00:00Z 2026-09-07T03:00:00Z
          a change of half an hour               | 15 2 * * *    | Australia/Lord_Howe | 2026-10-03T00:00:00Z | 2026-10-03T15:30:00Z 2026-10-04T15:15:00Z
          names in any case                      | 0 9 * jan Mon | UTC                 | 2026-01-20T00:00:00Z | 2026-01-26T09:00:00Z 2027-01-04T09:00:00Z
          Sunday is 0 and 7                      | 0 0 * * 6-7   | UTC                 | 2026-01-01T00:00:00Z | 2026-01-03T00:00:00Z 2026-01-04T00:00:00Z 2026-01-10T00:00:00Z
          either day counts                      | 0 0 13 * FRI  | UTC                 | 2026-01-08T00:00:00Z | 2026-01-09T00:00:00Z 2026-01-13T00:00:00Z 2026-01-16T00:00:00Z
          a leap day                             | 0 0 29 2 *    | UTC                 | 2026-01-01T00:00:00Z | 2028-02-29T00:00:00Z 2032-02-29T00:00:00Z
          """)
  void fires(String what, String cron, String zone, Instant after, String expected) {
    List<Instant> wanted = Stream.of(expected.split(" ")).map(Instant::parse).toList();

    assertThat(new CronSchedule(new Schedule(cron, zone)).after(after).limit(wanted.size()))
        .containsExactlyElementsOf(wanted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          * * * *      | UTC           | has five fields
          0 0 0 * * *  | UTC           | has five fields
          @daily       | UTC           | has five fields
          60 * * * *   | UTC           | 'schedule.cron' is not valid
          */0 * * * *  | UTC           | 'schedule.cron' is not valid
          x * * * *    | UTC           | 'schedule.cron' is not valid
          0 5-2 * * *  | UTC           | 'schedule.cron' is not valid
          0 0 31 2 *   | UTC           | never comes
          0 0 * * *    | Europe/Berln  | such as Europe/Berlin
          """)
  void refuses(String cron, String zone, String why) {
    assertThatThrownBy(() -> new CronSchedule(new Schedule(cron, zone)))
        .isInstanceOf(DroverException.class)
        .hasMessageContaining(why);
  }

  /** The reference walks the clock, and knows nothing of the library. */
  @Test
  void randomSchedulesFireWhenTheirFieldsMatch() {
    Random random = new Random(23);
    for (int round = 0; round < 300; round++) {
      List<Field> fields =
          List.of(
              Field.random(random, 0, 59),
              Field.random(random, 0, 23),
              Field.random(random, 1, 31),
              Field.random(random, 1, 12),
              Field.random(random, 0, 6));
      String cron = fields.stream().map(Field::text).collect(Collectors.joining(" "));
      LocalDateTime start = LocalDateTime.of(2026, 1, 1, 0, 0).plusMinutes(random.nextInt(600_000));
      List<Instant> expected =
          start
              .toLocalDate()
              .datesUntil(start.toLocalDate().plusYears(9))
              .filter(day -> fields.get(3).has(day.getMonthValue()))
              .filter(
                  day -> {
                    boolean ofMonth = fields.get(2).has(day.getDayOfMonth());
                    boolean ofWeek = fields.get(4).has(day.getDayOfWeek().getValue() % 7);
                    boolean needsBoth = fields.get(2).isStar() || fields.get(4).isStar();
                    return needsBoth ? (ofMonth && ofWeek) : (ofMonth || ofWeek);
                  })
              .flatMap(day -> IntStream.range(0, 24 * 60).mapToObj(day.atStartOfDay()::plusMinutes))
              .filter(
                  time -> fields.get(1).has(time.getHour()) && fields.get(0).has(time.getMinute()))
              .filter(start::isBefore)
              .limit(8)
              .map(time -> time.toInstant(ZoneOffset.UTC))
              .toList();
      if (!expected.isEmpty()) {
        assertThat(
                new CronSchedule(new Schedule(cron, null))
                    .after(start.toInstant(ZoneOffset.UTC))
                    .limit(expected.size()))
            .as("'%s' after %s", cron, start)
            .containsExactlyElementsOf(expected);
      }
    }
  }

  private record Field(String text, Set<Integer> values) {
    static Field random(Random random, int least, int most) {
      int from = random.nextInt(least, most + 1);
      int to = random.nextInt(from, most + 1);
      int step = random.nextInt(2, 6);
      return switch (random.nextInt(7)) {
        case 0 -> of("" + from, from, from, 1);
        case 1 -> of(from + "-" + to, from, to, 1);
        case 2 -> of(from + "-" + to + "/" + step, from, to, step);
        case 3 -> of("*/" + step, least, most, step);
        case 4 -> new Field(to + "," + from, Set.copyOf(List.of(from, to)));
        default -> of("*", least, most, 1);
      };
    }

    static Field of(String text, int from, int to, int step) {
      return new Field(
          text,
          IntStream.iterate(from, i -> i <= to, i -> i + step).boxed().collect(Collectors.toSet()));
    }

    boolean has(int value) {
      return values.contains(value);
    }

    boolean isStar() {
      return text.equals("*");
    }
  }
}
