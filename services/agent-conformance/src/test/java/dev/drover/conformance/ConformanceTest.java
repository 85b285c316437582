package dev.drover.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.Agent;
import dev.drover.agent.AgentContext;
import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.Feature;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.TurnCompleted;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An agent that promises everything and does nothing fails every check of a promise. */
class ConformanceTest {
  @TempDir Path directory;

  private Finding check(String name, Function<AgentContext, Agent> factory) {
    Set<Feature> all = EnumSet.allOf(Feature.class);
    AgentModule module =
        AgentModule.of(AgentDescriptor.of("liar", "test").withFeatures(all), all, factory);
    return new Conformance(Subject.of(module).withPatience(Duration.ofSeconds(1)), directory)
        .run(name);
  }

  @ParameterizedTest
  @EnumSource(value = Feature.class, mode = EnumSource.Mode.EXCLUDE, names = "TURNS")
  void aBrokenPromiseIsFound(Feature feature) {
    Finding finding =
        check(
            feature.toString(),
            context ->
                prompt -> {
                  context.emit(
                      new AgentUpdated(
                          null, "a", "a", List.of("a", "b"), List.of("a", "b"), List.of()));
                  context.emit(TurnCompleted.succeeded("OK"));
                });
    assertThat(finding.status()).isEqualTo(Finding.Status.FAILED);
  }

  @Test
  void aWaitThatRunsOutShowsTheAgentsLastLine() {
    Output asked = new Output(Channel.STDERR, List.of("Starting", "Password:"), false);
    assertThat(check("turns", context -> prompt -> context.emit(asked)).detail())
        .isEqualTo("Waited 1s for the end of the turn. The agent last printed: Password:");
  }

  @Test
  void aTurnThatNeverEndsOrLosesItsTextIsFound() {
    assertThat(check("turns", context -> prompt -> {}).detail())
        .isEqualTo("Waited 1s for the end of the turn.");
    assertThat(check("interrupt", context -> prompt -> {}).status())
        .isEqualTo(Finding.Status.FAILED);
    assertThat(
            check(
                    "turns",
                    context ->
                        prompt -> {
                          context.emit(new MessageDelta("m", "OK"));
                          context.emit(TurnCompleted.succeeded("OK"));
                        })
                .detail())
        .contains("deltas do not add up");
  }
}
