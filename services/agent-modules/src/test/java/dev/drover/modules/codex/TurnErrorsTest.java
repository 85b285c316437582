package dev.drover.modules.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.PlanLimit;
import dev.drover.modules.Scripts;
import dev.drover.modules.Wire;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnErrorsTest {
  private static final Instant NOW = Instant.parse("2027-01-15T08:00:00Z");

  private final PlanLimits limits = new PlanLimits(event -> {});
  private final TurnErrors errors =
      new TurnErrors(limits, Clock.fixed(NOW, ZoneId.of("Europe/Berlin")));

  private Failure read(String info, String message) {
    return errors.read(Scripts.json("{'codexErrorInfo':" + info + "}").put("message", message));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'responseTooManyFailedAttempts':{'httpStatusCode':429}} | exceeded retry limit, last status: 429 Too Many Requests | RATE_LIMITED
      {'httpConnectionFailed':{'httpStatusCode':401}}  | unexpected status 401 Unauthorized | AUTH
      {'httpConnectionFailed':{'httpStatusCode':402}}  | unexpected status 402 Payment Required | BILLING
      {'httpConnectionFailed':{'httpStatusCode':503}}  | unexpected status 503 Service Unavailable | OVERLOADED
      {'httpConnectionFailed':{'httpStatusCode':null}} | Connection failed: error sending request | NETWORK
      'internalServerError'   | We’re currently experiencing high demand | OVERLOADED
      'contextWindowExceeded' | Codex ran out of room in the model's context window. | CONTEXT_FULL
      'usageLimitExceeded'    | You’ve hit your usage limit. Try again later. | QUOTA
      'usageLimitExceeded'    | Quota exceeded. Check your plan and billing details. | BILLING
      'usageLimitExceeded'    | To use Codex with your ChatGPT plan, upgrade to Plus | BILLING
      'other'                 | {"error":{"message":"No","type":"invalid_request_error"}} | BAD_REQUEST
      'other'                 | Error running remote compact task |
      'cyberPolicy'           | Flagged: rate limit exceeded |
      """)
  void eachErrorHasItsKind(String info, String message, Kind kind) {
    assertThat(read(info, message)).isEqualTo(new Failure("api_error", message, kind, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      or try again at 2:45 PM.            | 2027-01-15T13:46:00Z
      Try again at Feb 2nd, 2027 1:05 AM. | 2027-02-02T00:06:00Z
      Try again at 19:99 PM.              |
      """)
  void aResetThatOnlyTheMessageHasIsTheEndOfItsMinuteInLocalTime(String message, Instant reset) {
    assertThat(read("'usageLimitExceeded'", message).retryAt()).isEqualTo(reset);
  }

  @Test
  void theMessageChoosesAmongLimitsThatAllLookFull() {
    Instant soon = NOW.plusSeconds(3610);
    Instant late = NOW.plusSeconds(90_000);
    limits.update(
        Scripts.json(
            "{'primary':{'usedPercent':100,'resetsAt':%d},'secondary':{'usedPercent':100,'resetsAt':%d}}"
                .formatted(soon.getEpochSecond(), late.getEpochSecond())));

    assertThat(read("'usageLimitExceeded'", "Try again at 10:00 AM.").retryAt()).isEqualTo(soon);
    assertThat(read("'usageLimitExceeded'", "Try again later.").retryAt()).isEqualTo(late);
  }

  @Test
  void aUsageLimitHasThePlansResetAndCostsNoTokens() {
    Wire wire = CodexDriverTest.wire(null).play("codex/limits");
    List<TurnCompleted> turns = wire.all(TurnCompleted.class);
    Instant reset = Instant.ofEpochSecond(1_798_728_359);

    assertThat(turns.get(1).error().kind()).isEqualTo(Kind.RATE_LIMITED);
    assertThat(turns.get(2).error().kind()).isEqualTo(Kind.QUOTA);
    assertThat(turns.get(2).error().retryAt()).isEqualTo(reset);
    assertThat(turns.get(2).usage()).isNull();
    assertThat(wire.all(LimitsUpdated.class).get(0).limits())
        .containsExactly(
            new PlanLimit("5 hours", 12.0, reset),
            new PlanLimit("7 days", 43.0, Instant.ofEpochSecond(1_798_811_159)));
  }
}
