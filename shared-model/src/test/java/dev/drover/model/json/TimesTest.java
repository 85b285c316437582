package dev.drover.model.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Every release must take the same records, so the short cut has to agree with the JDK. */
class TimesTest {
  private static final DateTimeFormatter JDK =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private final Random random = new Random(1);

  @Test
  void writesWhatTheJdkWrites() {
    for (int i = 0; i < 20_000; i++) {
      Instant time =
          Instant.ofEpochSecond(
              random.nextLong(-100_000_000_000L, 300_000_000_000L), random.nextInt(1_000_000_000));
      assertThat(Times.format(time)).isEqualTo(JDK.format(time));
    }
  }

  @Test
  void takesAndRefusesWhatTheJdkDoes() {
    String[] edges = {
      "2024-02-29T23:59:60.000Z", "2023-02-28T24:00:00.000Z", "0000-01-01T00:00:00.000Z"
    };
    String marks = "0123456789012345-+:.TZz ٣";
    for (int i = 0; i < 20_000; i++) {
      char[] text = edges[i % edges.length].toCharArray();
      for (int changes = random.nextInt(4); changes > 0; changes--) {
        text[random.nextInt(text.length)] = marks.charAt(random.nextInt(marks.length()));
      }
      String changed = new String(text);
      assertThat(attempt(Times::parse, changed))
          .as(changed)
          .isEqualTo(
              attempt(Instant::parse, changed)
                  .map(time -> Instant.ofEpochMilli(time.toEpochMilli())));
    }
  }

  private static Optional<Instant> attempt(Function<String, Instant> parser, String text) {
    try {
      return Optional.of(parser.apply(text));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
