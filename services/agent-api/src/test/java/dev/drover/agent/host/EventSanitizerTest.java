package dev.drover.agent.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.internal.UsageReports;
import dev.drover.agent.protocol.Narrator;
import dev.drover.agent.protocol.RunningCost;
import dev.drover.model.event.ContextUsage;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ContextCompacted;
import dev.drover.model.event.Payload.ContextUpdated;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Native;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventSanitizerTest {
  private final List<Notice> notices = new ArrayList<>();
  private final EventSanitizer sanitizer = new EventSanitizer(notices::add);

  private Payload pass(Payload event) {
    return sanitizer.sanitize(event).orElseThrow();
  }

  private static JsonNode json(String text) {
    return Json.parseObject(text.replace('\'', '"').getBytes(UTF_8));
  }

  @Test
  void anAbsurdFigureCountsAsTheLimitAndIsAnnouncedOnceATurn() {
    Payload absurd = new UsageUpdated(new Usage("m", Long.MAX_VALUE, 0, 0, 5, 1 / 0.0));

    assertThat(pass(absurd))
        .isEqualTo(new UsageUpdated(new Usage("m", 100_000_000_000L, 0, 0, 5, 100_000.0)));
    pass(absurd);
    assertThat(notices).containsExactly(UsageReports.IMPOSSIBLE);
    sanitizer.beginTurn();
    pass(absurd);
    assertThat(notices).hasSize(2);
  }

  @Test
  void anImpossibleLastReportTakesNothingBack() {
    Usage sofar = new Usage("m", 900, 0, 0, 50, 2.0);
    pass(new UsageUpdated(sofar));

    assertThat(pass(TurnCompleted.succeeded("").withUsage(new Usage("m", -1, 0, 0, 0, Double.NaN))))
        .isEqualTo(TurnCompleted.succeeded("").withUsage(sofar));
  }

  @Test
  void aNegativeCallCannotHideInTheSumOfATurn() {
    List<Payload> stored = new ArrayList<>();
    Narrator narrator = new Narrator(event -> sanitizer.sanitize(event).ifPresent(stored::add));

    narrator.spend(new Usage("m", 900, 0, 0, 0, 2.0));
    narrator.spend(new Usage("m", -800, 0, 0, 0, -1.0));

    assertThat(stored).containsOnly(new UsageUpdated(new Usage("m", 900, 0, 0, 0, 2.0)));
    assertThat(notices).containsExactly(UsageReports.IMPOSSIBLE);
  }

  @Test
  void hugeCountsDoNotWrapAndAnInfiniteTotalDoesNotHideLaterCosts() {
    JsonNode figures = json("{'wraps':18446744073709551621,'infinite':1e999,'later':0.5}");
    RunningCost cost = new RunningCost(false);

    assertThat(UsageReports.count(figures.get("wraps"))).isGreaterThan(1L << 50);
    assertThat(cost.advanceTo(figures.get("infinite"))).isInfinite();
    assertThat(cost.advanceTo(figures.get("later"))).isEqualTo(0.5);
  }

  @Test
  void numbersThatNoDoubleHoldsBecomeText() {
    String huge = "9".repeat(400);

    assertThat(pass(new Native(json("{'a':[1e999,2],'b':" + huge + "}"))))
        .isEqualTo(new Native(json("{'a':['Infinity',2],'b':'" + huge + "'}")));
    assertThat(notices).hasSize(1);
  }

  @Test
  void aRequestWithAnImpossibleDeadlineIsStillAsked() {
    InteractionRequested asked = InteractionRequested.permission("i", "rm", null, null);

    assertThat(pass(asked.withExpiry(Instant.MAX))).isEqualTo(asked);
    assertThat(notices).hasSize(1);
  }

  @Test
  void aRequestKeepsAllThatAPersonNeedsButCannotGrantItself() {
    InteractionRequested asked =
        InteractionRequested.permission("i", "Write", null, null)
            .withChanges(List.of(new FileChanged("a", "created", "+a")))
            .withWarning("Careful")
            .withUrl("HTTPS://example.com/a?b=c")
            .personOnly(true);
    assertThat(pass(asked.withGrant("everything", true))).isEqualTo(asked);
    for (String url : List.of("javascript:alert(1)", "file:///a", "https://", "http://a\nb")) {
      assertThat(pass(asked.withUrl(url))).isEqualTo(asked.withUrl(null));
    }
    assertThat(notices).hasSize(1);
  }

  @Test
  void aFailureKeepsItsKindWithoutAnImpossibleResetOrAClaimToContinue() {
    Failure limit = new Failure("api_error", "Wait", Failure.Kind.QUOTA, null);
    assertThat(
            pass(TurnCompleted.failed(limit.withKind(limit.kind(), Instant.MAX)).continuing("k")))
        .isEqualTo(TurnCompleted.failed(limit));
  }

  @Test
  void impossibleGaugesAreRepaired() {
    assertThat(
            pass(
                new LimitsUpdated(
                    List.of(
                        new PlanLimit("a", Double.NaN, Instant.MIN),
                        new PlanLimit("b", 104.0, null)))))
        .isEqualTo(
            new LimitsUpdated(
                List.of(new PlanLimit("a", null, null), new PlanLimit("b", 100.0, null))));
    assertThat(pass(new ContextUpdated(new ContextUsage(-5, Long.MAX_VALUE))))
        .isEqualTo(new ContextUpdated(new ContextUsage(0, null)));
    assertThat(pass(new ContextCompacted(true, -1L, 7L)))
        .isEqualTo(new ContextCompacted(true, null, 7L));
  }

  @Test
  void anEventBeyondRepairLeavesNobodyWaiting() {
    assertThat(sanitizer.sanitize(new MessageDelta(null, "text"))).isEmpty();
    assertThat(notices).singleElement().asString().contains("message.delta", "'message'");
    assertThat(((TurnCompleted) pass(new TurnCompleted(null, "", null, null))).status())
        .isEqualTo(TurnStatus.FAILED);
    assertThatThrownBy(() -> pass(InteractionRequested.permission("i", null, null, null)))
        .hasMessageContaining("'title'");
  }
}
