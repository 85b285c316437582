package dev.drover.modules.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProviderErrorsTest {
  private static final Instant NOW = Instant.parse("2026-12-31T12:00:30Z");

  private static Failure classify(String message, int status) {
    return ProviderErrors.classify(new Failure("api_error", message), status, NOW);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      textBlock =
          """
      AUTH         ¦ Failed to authenticate. API Error: 401 Stub failure 401
      RATE_LIMITED ¦ API Error: Request rejected (429) · Stub failure 429
      OVERLOADED   ¦ API Error: 500 Stub failure 500. This is a server-side issue, usually temporary
      AUTH         ¦ Not logged in · Please run /login
      RATE_LIMITED ¦ exceeded retry limit, last status: 429 Too Many Requests
      AUTH         ¦ unexpected status 401 Unauthorized: Stub failure 401, url: http://127.0.0.1:8080/v1/responses
      AUTH         ¦ {"error":{"code":401,"message":"Stub failure 401","status":"UNAUTHENTICATED"}}
      OVERLOADED   ¦ {"error":{"code":500,"message":"Stub failure 500","status":"INTERNAL"}}
      RATE_LIMITED ¦ Rate limit exceeded. Try again later.
      AUTH         ¦ Internal error: 401 Stub failure 401
      AUTH         ¦ Authentication failed with provider at http://127.0.0.1:8080/v1 (HTTP 401).
      RATE_LIMITED ¦ 429 Stub failure 429
      BAD_REQUEST  ¦ 400: {"message":"Stub failure 400","type":"invalid_request_error","param":null,"code":null}
      OVERLOADED   ¦ 500: {"message":"Stub failure 500","type":"server_error","param":null,"code":null}
      OVERLOADED   ¦ Server error: Server error (500 Internal Server Error) at http://127.0.0.1:8080/v1/responses: Stub failure 500.
      BAD_REQUEST  ¦ Request failed: Bad request (400): Stub failure 400.
                   ¦ Internal error: Stub failure 429
      """)
  void readsWhatTheRealClisPrinted(Kind kind, String message) {
    assertThat(classify(message, 0)).isEqualTo(new Failure("api_error", message, kind, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      textBlock =
          """
      QUOTA        ¦ 429 ¦ You've hit your usage limit. Upgrade to Pro
      QUOTA        ¦ 0   ¦ You've hit your session limit
      QUOTA        ¦ 0   ¦ You have exhausted your daily quota on this model.
      QUOTA        ¦ 429 ¦ Rate limit reached for gpt-5 on requests per day (RPD): Limit 200
      RATE_LIMITED ¦ 0   ¦ Rate limit reached for gpt-5 on tokens per min (TPM): Limit 500
      RATE_LIMITED ¦ 0   ¦ This request would exceed your organization's rate limit
      RATE_LIMITED ¦ 429 ¦ You exceeded your current quota, please check your plan and billing details. Quota exceeded for metric: x
      BILLING      ¦ 429 ¦ You exceeded your current quota, please check your plan and billing details.
      BILLING      ¦ 400 ¦ Your credit balance is too low to access the Anthropic API.
      BAD_REQUEST  ¦ 429 ¦ Request too large for gpt-5 in organization o on tokens per min (TPM): Limit 30000
      CONTEXT_FULL ¦ 400 ¦ prompt is too long: 210000 tokens > 200000 maximum
      CONTEXT_FULL ¦ 0   ¦ This model's maximum context length is 128000 tokens.
      AUTH         ¦ 400 ¦ API key not valid. Please pass a valid API key.
      OVERLOADED   ¦ 0   ¦ {"type":"overloaded_error","message":"Overloaded"}
      OVERLOADED   ¦ 520 ¦ <html>
      NETWORK      ¦ 0   ¦ connect ECONNREFUSED 127.0.0.1:443
      NETWORK      ¦ 500 ¦ exception TypeError: fetch failed sending request
      BAD_REQUEST  ¦ 400 ¦ Unknown field 'rate limit exceeded', status: 429
      AUTH         ¦ 401 ¦ Too many requests with a wrong key
                   ¦ 501 ¦ Not implemented
                   ¦ 0   ¦ Cannot read line 429 of rate_limit.py
                   ¦ 0   ¦ 500 files are more than one call takes
                   ¦ 0   ¦ The tool ended with exit status 4290 after 503 ms
                   ¦ 0   ¦ Disk quota exceeded
                   ¦ 0   ¦ Internal error
      """)
  void wordsRefineAStatusAndWhatIsUnclearHasNoKind(Kind kind, int status, String message) {
    assertThat(classify(message, status).kind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      textBlock =
          """
      2026-12-31T12:01:00Z     ¦ Please retry in 30s.
      2026-12-31T12:00:30.250Z ¦ Please try again in 250ms.
      2026-12-31T12:06:30.500Z ¦ Please try again in 6m0.5s.
      2027-01-02T15:05:30Z     ¦ Try again in 2 days 3 hours 5 minutes.
      2026-12-31T13:02:33Z     ¦ Your quota will reset after 1h2m3s.
      2026-12-31T12:01:12Z     ¦ {"retryDelay": "42s"}
      2026-12-31T12:02:30Z     ¦ Retry-After: 120
      2026-12-31T13:00:00Z     ¦ Claude AI usage limit reached|1798722000
      2026-12-31T13:00:00Z     ¦ {"resets_at":1798722000}
      2026-12-31T13:00:00Z     ¦ {"X-RateLimit-Reset":"1798722000000"}
      2026-12-31T13:00:00Z     ¦ Try again at 2026-12-31T14:00:00+01:00
      2026-12-31T14:00:00Z     ¦ resets 3pm (Europe/Berlin)
      2027-01-01T00:30:00Z     ¦ resets 12:30am (UTC)
      2026-12-31T12:01:00Z     ¦ resets 12pm (UTC)
      2027-01-03T09:00:00Z     ¦ resets Jan 3, 9am (UTC)
                               ¦ resets 3pm (Nowhere/Land)
                               ¦ resets Feb 31, 9am (UTC)
                               ¦ {"resets_at":1700000000}
                               ¦ Try again in 999999999 days
                               ¦ Try again in a moment, or in 5 steps
      """)
  void findsTheReset(Instant reset, String message) {
    assertThat(classify(message, 429).retryAt()).isEqualTo(reset);
  }

  @Test
  void aTimeWithNoZoneIsTheWorkers() {
    assertThat(classify("Try again at Jan 5th, 2027 3:07 PM.", 429).retryAt())
        .isEqualTo(
            LocalDateTime.parse("2027-01-05T15:07").atZone(ZoneId.systemDefault()).toInstant());
  }

  @Test
  void whatAProtocolHasSaidIsKeptAndALastingFailureHasNoReset() {
    Failure told = new Failure("api_error", "429, retry in 5s", Kind.QUOTA, NOW.plusSeconds(60));
    assertThat(ProviderErrors.classify(told, 429, NOW)).isEqualTo(told);
    assertThat(classify("Try again in 5s", 401).retryAt()).isNull();
  }
}
