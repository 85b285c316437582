package dev.drover.modules.openai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.modules.Scripts;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiErrorsTest {
  private static final Instant NOW = Instant.parse("2027-01-15T08:00:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      429 | {}                                 | RATE_LIMITED
      429 | {'type':'insufficient_quota'}      | BILLING
      400 | {'code':'context_length_exceeded'} | CONTEXT_FULL
      400 | {'type':'invalid_request_error'}   | BAD_REQUEST
      401 | {}                                 | AUTH
      500 | {}                                 | OVERLOADED
      522 | {}                                 | OVERLOADED
      418 | {}                                 |
      0   | {'code':429}                       | RATE_LIMITED
      0   | {'code':'rate_limit_exceeded'}     | RATE_LIMITED
      0   | {}                                 |
      """)
  void theCodeCountsBeforeTheStatus(int status, String error, Kind kind) {
    assertThat(ApiErrors.of("No", status, Scripts.json(error), NOW).kind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      RATE_LIMITED | retry-after=120                           | 120
      OVERLOADED   | retry-after=Fri, 15 Jan 2027 08:05:00 GMT | 300
      RATE_LIMITED | retry-after=9;retry-after-ms=2000         | 2
      RATE_LIMITED | x-ratelimit-remaining-tokens=0;x-ratelimit-reset-tokens=6m0s;x-ratelimit-remaining-requests=7;x-ratelimit-reset-requests=9h | 360
      RATE_LIMITED | x-ratelimit-remaining=0;x-ratelimit-reset=1800000060000 | 60
      OVERLOADED   | x-ratelimit-remaining=0;x-ratelimit-reset=60 |
      RATE_LIMITED | retry-after=soon                          |
      AUTH         | retry-after=120                           |
      """)
  void theHeadersSayWhenToTryAgain(Kind kind, String headers, Long seconds) {
    Map<String, List<String>> byName =
        Stream.of(headers.split(";"))
            .map(header -> header.split("="))
            .collect(Collectors.toMap(pair -> pair[0], pair -> List.of(pair[1])));

    Failure failure =
        ApiErrors.withReset(
            new Failure("api_error", "No", kind, null),
            HttpHeaders.of(byName, (name, value) -> true),
            NOW);

    assertThat(failure.retryAt()).isEqualTo(seconds == null ? null : NOW.plusSeconds(seconds));
  }
}
