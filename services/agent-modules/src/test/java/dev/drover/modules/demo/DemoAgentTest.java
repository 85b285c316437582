package dev.drover.modules.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.conformance.Harness;
import dev.drover.model.PromptId;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoAgentTest {
  @TempDir Path directory;
  private Path workspace;

  private TurnCompleted play(Decision decision) {
    try (Harness agent = new Harness(DemoAgent.module(), directory)) {
      PromptId turn = agent.prompt("hello");
      String asked = agent.first(InteractionRequested.class).id();
      workspace = agent.workspace();
      assertThat(workspace).isEmptyDirectory();
      agent.on(host -> host.answer(InteractionResolved.of(asked, decision, "test")));
      return agent.endOf(turn);
    }
  }

  @Test
  void aLimitHoldsInANewProcessUntilItsReset() {
    String followUp = "Your turn was cut short. The request was: show limit 3600";
    try (Harness agent = new Harness(DemoAgent.module(), directory)) {
      Failure limit = agent.turn("show limit 3600").error();
      assertThat(limit.kind()).isEqualTo(Failure.Kind.QUOTA);
      agent.reopen(agent.first(ConversationUpdated.class).id());
      assertThat(agent.turn(followUp).error()).isEqualTo(limit);

      agent.reopen(null);
      agent.turn("show limit 0");
      agent.reopen(agent.last(ConversationUpdated.class).orElseThrow().id());
      assertThat(agent.turn(followUp).status()).isEqualTo(TurnStatus.SUCCEEDED);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "auth,kind=auth",
    "write,+- show write",
    "person,personOnly=true",
    "question,For many writers",
    "form,secret=true",
    "url,https://example.com/connect",
    "mcp,McpFailed",
    "compaction,ContextCompacted",
    "job 0,JobCompleted",
    "usage,usedPercent=81"
  })
  void aSceneShowsWhatItIsNamedFor(String scene, String shown) {
    try (Harness agent = new Harness(DemoAgent.module(), directory).answering(Decision.ALLOW)) {
      agent.turn("show " + scene);
      assertThat(agent.events().toString()).contains(shown);
      assertThat(agent.all(Notice.class)).isEmpty();
    }
  }

  @Test
  void itEditsAFileOnlyOnceAllowed() {
    assertThat(play(Decision.DENY).text()).contains("changed nothing");
    assertThat(play(Decision.ALLOW).status()).isEqualTo(TurnStatus.SUCCEEDED);
    assertThat(workspace.resolve("drover-demo.md")).hasContent("- hello");
  }
}
