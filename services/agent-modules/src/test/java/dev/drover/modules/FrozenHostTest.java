package dev.drover.modules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.Agent;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Feature;
import dev.drover.conformance.Harness;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.session.Prompt;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** After a freeze, the timers that are due run before anything that waits in a pipe is read. */
class FrozenHostTest {
  private static final Duration LIMIT = Duration.ofMillis(200);

  static Stream<UnaryOperator<AgentDescriptor>> limits() {
    return Stream.of(agent -> agent.withStallTimeout(LIMIT), agent -> agent.withTimeout(LIMIT));
  }

  @ParameterizedTest
  @MethodSource("limits")
  void outputThatWaitedBehindAFreezeIsHeardBeforeTheTurnIsJudged(
      UnaryOperator<AgentDescriptor> limit, @TempDir Path directory) {
    AgentDescriptor descriptor =
        limit.apply(AgentDescriptor.of("frozen", "test").withFeatures(Feature.TURNS));
    AgentModule module =
        AgentModule.of(
            descriptor,
            descriptor.features(),
            context ->
                new Agent() {
                  @Override
                  public void prompt(Prompt prompt) {
                    freeze(LIMIT.multipliedBy(4));
                    context.loop().execute(() -> context.emit(TurnCompleted.succeeded("in time")));
                  }

                  @Override
                  public void interrupt() {
                    context.emit(TurnCompleted.interrupted());
                  }
                });
    try (Harness agent = new Harness(module, directory)) {
      assertThat(agent.turn("go").status()).isEqualTo(TurnStatus.SUCCEEDED);
    }
  }

  /** Holds the loop, while the host's timers fall due and queue up on it. */
  private static void freeze(Duration length) {
    new CompletableFuture<Void>()
        .completeOnTimeout(null, length.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
