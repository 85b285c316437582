package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.loop.Loop;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.worker.egress.ModelCall;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnMeterTest {
  private final List<Runnable> tasks = new ArrayList<>();
  private final List<Long> shown = new ArrayList<>();
  private final TurnMeter meter =
      new TurnMeter(
          new Loop() {
            @Override
            public void execute(Runnable task) {
              tasks.add(task);
            }

            @Override
            public Timer after(Duration delay, Runnable task) {
              throw new AssertionError("The meter needs no timer.");
            }
          },
          this::pass);

  /** As in a session, the meter's own reports are merged too. */
  private void pass(UsageUpdated event) {
    shown.add(((UsageUpdated) meter.merge(event)).usage().tokens());
  }

  private static Usage usage(String model, long input, long output, Double cost) {
    return new Usage(model, input, 0, 0, output, cost);
  }

  private ModelCall begun(long input) {
    ModelCall call = meter.newCall("/v1/messages");
    call.onReply(200, "text/event-stream");
    call.onReceived(
        "data: {\"message\":{\"model\":\"m-2026\",\"usage\":{\"input_tokens\":%d}}}\n\n"
            .formatted(input)
            .getBytes(UTF_8));
    return call;
  }

  private static ModelCall answered(ModelCall call) {
    call.onReceived("data: {\"usage\":{\"output_tokens\":10}}\n\n".getBytes(UTF_8));
    return call;
  }

  private void end(ModelCall call) {
    call.onEnd();
    tasks.forEach(Runnable::run);
    tasks.clear();
  }

  private Usage complete(TurnStatus status, Usage reported) {
    meter.endTurn();
    return ((TurnCompleted) meter.merge(new TurnCompleted(status, "", null, reported))).usage();
  }

  private Usage succeed(Usage reported) {
    return complete(TurnStatus.SUCCEEDED, reported);
  }

  @Test
  void withNoCallEventsPassUnchanged() {
    meter.beginTurn();
    Payload update = new UsageUpdated(usage(null, 9, 9, 1.0));
    assertThat(meter.merge(update)).isSameAs(update);
    Usage lower = usage(null, 1, 1, null);
    assertThat(succeed(lower)).isSameAs(lower);
    assertThat(shown).isEmpty();
  }

  @Test
  void aSilentAgentIsCountedAfterEachCallAndBetweenTurnsTowardTheNext() {
    meter.beginTurn();
    end(answered(begun(100)));
    end(answered(begun(200)));
    TurnCompleted steering = TurnCompleted.succeeded("");
    assertThat(meter.merge(steering)).isSameAs(steering);
    assertThat(succeed(null)).isEqualTo(usage("m-2026", 300, 20, null));
    end(answered(begun(5)));
    assertThat(shown).containsExactly(110L, 320L);

    meter.nameModel("m");
    meter.beginTurn();
    assertThat(shown).endsWith(15L);
    assertThat(succeed(null)).isEqualTo(usage("m", 5, 10, null));
  }

  @Test
  void whatBothHaveSeenCountsOnceAndTheFigureNeverFalls() {
    meter.beginTurn();
    ModelCall first = answered(begun(100));
    pass(new UsageUpdated(usage("mine", 100, 10, 0.5)));
    end(first);
    end(answered(begun(200)));
    pass(new UsageUpdated(usage("mine", 150, 10, 0.6)));
    pass(new UsageUpdated(usage("mine", 400, 20, 0.9)));
    pass(new UsageUpdated(usage("mine", 390, 20, 0.9)));
    assertThat(shown).containsExactly(110L, 110L, 320L, 320L, 420L, 420L);
    assertThat(succeed(usage("mine", 400, 20, 1.0))).isEqualTo(usage("mine", 400, 20, 1.0));
  }

  @ParameterizedTest
  @CsvSource({"1000, 2.0", "900, 2.0", "899,", "0, 2.0"})
  void theAgentsCostIsKeptUnlessItLeavesOutMuch(long reported, Double cost) {
    meter.beginTurn();
    end(answered(begun(990)));
    assertThat(succeed(usage("mine", reported, 0, 2.0)).costUsd()).isEqualTo(cost);
  }

  @Test
  void aCallWhoseEndTheTurnOvertakesCountsInThatTurnAlone() {
    meter.beginTurn();
    ModelCall last = answered(begun(100));
    assertThat(succeed(usage(null, 1, 1, null)).tokens()).isEqualTo(110);
    end(last);
    meter.beginTurn();
    assertThat(succeed(null)).isNull();
  }

  @Test
  void anInterruptedTurnPaysForItsOpenCallAndTheNextForTheRest() {
    meter.beginTurn();
    ModelCall cut = begun(100);
    assertThat(complete(TurnStatus.INTERRUPTED, usage(null, 1, 1, null)).tokens()).isEqualTo(100);
    end(answered(cut));
    meter.beginTurn();
    assertThat(succeed(null).tokens()).isEqualTo(10);
  }

  @Test
  void aBackgroundCallThatTheAgentReportsInTheNextTurnCountsOnlyThere() {
    meter.beginTurn();
    ModelCall background = begun(100);
    assertThat(succeed(usage(null, 1, 1, null)).tokens()).isEqualTo(2);
    end(answered(background));
    meter.beginTurn();
    assertThat(succeed(usage(null, 100, 10, null)).tokens()).isEqualTo(110);
  }
}
