package dev.drover.modules.claude;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import dev.drover.modules.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The recordings are of the real CLI on the model stub, with their resets moved to 2099. */
class ClaudeFailuresTest {
  private static final String INIT = "{'type':'system','subtype':'init'}";
  private static final String ABORTED = "{'type':'result','terminal_reason':'aborted_streaming'}";

  private static Wire recovering() {
    Recovery recovery = new Recovery(Duration.ofHours(6), List.of());
    return Replay.wireWith("options", SessionOptions.builder().recovery(recovery).build());
  }

  private static Wire running(Wire wire) {
    wire.driver.prompt(Prompt.of("go"));
    return wire.hear(INIT);
  }

  private static Failure failureOf(Wire wire) {
    return wire.only(TurnCompleted.class).error();
  }

  private static String retry(int attempt, int delay, Integer status) {
    return "{'type':'system','subtype':'api_retry','attempt':%d,'max_retries':300,'retry_delay_ms':%d,'error_status':%s}"
        .formatted(attempt, delay, status);
  }

  @Test
  void eachRefusalHasItsKind() {
    assertThat(Replay.of("errors").all(TurnCompleted.class))
        .extracting(end -> end.error().kind())
        .containsExactly(
            Kind.OVERLOADED,
            Kind.OVERLOADED,
            Kind.BILLING,
            Kind.CONTEXT_FULL,
            Kind.BAD_REQUEST,
            Kind.BAD_REQUEST,
            Kind.AUTH);
    assertThat(failureOf(Replay.of("error-network")).kind()).isEqualTo(Kind.NETWORK);
    assertThat(failureOf(Replay.of("error-429")).kind()).isEqualTo(Kind.RATE_LIMITED);
  }

  @Test
  void aPlanThatIsUsedUpHasItsResetInEveryTurn() {
    Wire replay = Replay.of("plan-used-up");
    PlanLimit limit = replay.only(LimitsUpdated.class).limits().get(0);
    assertThat(limit.usedPercent()).isEqualTo(100);
    assertThat(replay.all(TurnCompleted.class))
        .extracting(end -> end.error().kind(), end -> end.error().retryAt())
        .containsExactly(tuple(Kind.QUOTA, limit.resetsAt()), tuple(Kind.QUOTA, limit.resetsAt()));
  }

  @Test
  void aLimitThatClaimsSuccessFailsItsTurnButAnAnswerAboutLimitsDoesNot() {
    Wire claimed =
        Replay.play(Replay.wire(null), "error-429", message -> message.remove("is_error"));
    assertThat(failureOf(claimed).kind()).isEqualTo(Kind.RATE_LIMITED);

    String result = "{'type':'result','result':'Claude AI usage limit reached|4102444800'}";
    assertThat(failureOf(running(Replay.wire(null)).hear(result)).kind()).isEqualTo(Kind.QUOTA);

    Wire answered =
        running(Replay.wire(null))
            .hear("{'type':'assistant','message':{'model':'opus','content':[]}}")
            .hear(result);
    assertThat(answered.only(TurnCompleted.class).status()).isEqualTo(TurnStatus.SUCCEEDED);
  }

  @Test
  void aFailureOfTheCliItselfHasNoKindWhateverItQuotes() {
    String result = "{'type':'result','is_error':true,'errors':['A hook said: rate limited']}";
    assertThat(failureOf(running(Replay.wire(null)).hear(result)).kind()).isNull();
  }

  @Test
  void withRecoveryALongWaitEndsTheTurnWithItsReset() {
    Instant inTwoHours = Instant.now().plus(Duration.ofHours(2));
    Wire limited = Replay.play(recovering(), "retry-after", message -> {});
    assertThat(limited.lastSent().at("/request/subtype").asText()).isEqualTo("interrupt");
    assertThat(failureOf(limited).kind()).isEqualTo(Kind.RATE_LIMITED);
    assertThat(failureOf(limited).retryAt()).isAfter(inTwoHours);

    Failure usedUp = failureOf(Replay.play(recovering(), "retry-plan", message -> {}));
    assertThat(usedUp.kind()).isEqualTo(Kind.QUOTA);
    assertThat(usedUp.retryAt()).isAfter("2099-01-01T00:00:00Z");

    Wire subagent = Replay.play(recovering(), "retry-subagent", message -> {}).hear(ABORTED);
    assertThat(failureOf(subagent).retryAt()).isAfter(inTwoHours);
  }

  @Test
  void theCliMayRetryForAFewSecondsAndItsOwnBackoffIsNoReset() {
    Wire wire = running(recovering()).hear(retry(1, 600, 429)).hear(retry(2, 1200, 429));
    assertThat(wire.sent).hasSize(1);
    wire.hear(retry(4, 4900, 429)).hear(ABORTED);
    assertThat(failureOf(wire))
        .extracting(Failure::kind, Failure::retryAt)
        .containsExactly(Kind.RATE_LIMITED, null);

    assertThat(failureOf(running(recovering()).hear(retry(5, 8000, null)).hear(ABORTED)).kind())
        .isEqualTo(Kind.NETWORK);
  }

  @Test
  void withoutRecoveryTheCliKeepsItsOwnRetries() {
    Wire wire = running(Replay.wire(null)).hear(retry(1, 30_000, 429));
    assertThat(wire.driver.environment()).isEmpty();
    assertThat(wire.sent).hasSize(1);
    assertThat(wire.all(Notice.class)).hasSize(1);
  }
}
