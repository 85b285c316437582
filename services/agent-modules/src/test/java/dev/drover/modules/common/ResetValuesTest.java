package dev.drover.modules.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResetValuesTest {
  private static final Instant NOW = Instant.parse("2027-01-15T08:00:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      1800000060                    | 2027-01-15T08:01:00Z
      1800000060500                 | 2027-01-15T08:01:00.500Z
      2027-01-15T10:30:00+01:00     | 2027-01-15T09:30:00Z
      Fri, 15 Jan 2027 09:00:00 GMT | 2027-01-15T09:00:00Z
      90                            | 2027-01-15T08:01:30Z
      6m0.5s                        | 2027-01-15T08:06:00.500Z
      20ms                          | 2027-01-15T08:00:00.020Z
      1 day, 2 Hours and 5 minutes  | 2027-01-16T10:05:00Z
      2027-01-15T10:30:00           |
      3 months                      |
      5m or so                      |
      -5                            |
      999999999999999 days          |
      ''                            |
      """)
  void aTimeOrADelayIsReadAndNothingIsGuessed(String value, Instant expected) {
    assertThat(ResetValues.parse(value, NOW).orElse(null)).isEqualTo(expected);
  }
}
