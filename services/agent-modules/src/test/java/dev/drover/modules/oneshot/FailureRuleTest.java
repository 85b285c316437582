package dev.drover.modules.oneshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.AgentModule;
import dev.drover.conformance.Harness;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Failure.Kind;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.TurnStatus;
import dev.drover.modules.Scripts;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailureRuleTest {
  private static final String RULES =
      """
      {'resume':['{id}'],'idPattern':'session (.+)','failures':[
        {'kind':'quota','pattern':'^Limit until (?<reset>.+)','anyExitCode':true},
        {'kind':'auth','pattern':'bad key'}]}""";
  private static final Instant RESET = Instant.ofEpochSecond(1_700_000_000);

  @TempDir Path directory;

  /** Its prompt is the script that it runs. */
  private Harness shell(String settings) {
    AgentModule module = Scripts.scripted(OneShotAgent.module("once"), "sh");
    return new Harness(
        module.describedAs(module.descriptor().withSettings(Scripts.json(settings))), directory);
  }

  @Test
  void aFailureGetsItsKindAndItsLatestResetFromEitherStream() {
    try (Harness agent = shell(RULES)) {
      assertThat(agent.turn("echo 'a bad key' >&2; exit 1").error())
          .isEqualTo(
              new Failure(
                  "agent_exited", "The agent exited with code 1: a bad key", Kind.AUTH, null));
      assertThat(agent.turn("echo Limit until 5; echo Limit until 1700000000; exit 1").error())
          .isEqualTo(
              new Failure(
                  "agent_exited",
                  "The agent exited with code 1. Limit until 1700000000",
                  Kind.QUOTA,
                  RESET));
      assertThat(agent.turn("echo '429 rate limit' >&2; exit 1").error().kind()).isNull();
    }
  }

  @Test
  void anExitWithZeroFailsOnlyByARuleThatSaysSo() {
    try (Harness agent = shell(RULES)) {
      assertThat(agent.turn("echo 'I fixed the bad key'").status()).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(agent.turn("printf '\\033[31mLimit until 2023-11-14T22:13:20Z\\033[0m'").error())
          .isEqualTo(
              new Failure("agent_error", "Limit until 2023-11-14T22:13:20Z", Kind.QUOTA, RESET));
    }
  }

  @Test
  void onlyTheEndOfTheOutputCounts() {
    try (Harness agent = shell(RULES)) {
      assertThat(agent.turn("echo Limit until 5; seq 5000").status())
          .isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(agent.turn("seq 5000; echo Limit until noon").error())
          .isEqualTo(new Failure("agent_error", "Limit until noon", Kind.QUOTA, null));
    }
  }

  @Test
  void aConversationThatALimitCutShortCanBeResumed() {
    try (Harness agent = shell(RULES)) {
      agent.turn("echo session abc; echo Limit until 60; exit 1");

      assertThat(agent.all(ConversationUpdated.class))
          .containsExactly(new ConversationUpdated("abc"));
    }
  }

  @Test
  void aiderFailsOnlyWhenItHasGivenUp() {
    AgentModule aider = OneShotAgents.aider();
    String limit = "echo 'litellm.RateLimitError: slow down'; ";
    String retry = limit + "echo 'Retrying in 0.2 seconds...'; ";
    try (Harness agent =
        new Harness(
            aider.describedAs(aider.descriptor().withCommand("sh", "-c", "{prompt}")), directory)) {
      assertThat(agent.turn(retry + retry + "echo Done").status()).isEqualTo(TurnStatus.SUCCEEDED);
      assertThat(agent.turn(retry + limit).error().kind()).isEqualTo(Kind.RATE_LIMITED);
      assertThat(agent.turn("echo litellm.AuthenticationError").error().kind())
          .isEqualTo(Kind.AUTH);
    }
  }

  @Test
  void aPatternThatBacktracksWithoutEndIsGivenUp() {
    try (Harness agent = shell("{'failures':[{'kind':'quota','pattern':'(.*1){20}x'}]}")) {
      assertThat(agent.turn("seq -s '' 500; exit 1").error().kind()).isNull();
      assertThat(agent.first(Notice.class).text()).contains("takes too long");
    }
  }
}
