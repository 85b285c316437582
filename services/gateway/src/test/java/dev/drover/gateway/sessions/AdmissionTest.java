package dev.drover.gateway.sessions;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.SessionId;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionTest {
  private static final String TASK = "\"task\":{\"timeout\":\"1h\"}";

  @TempDir private Path directory;
  @AutoClose private SessionRig rig;

  @BeforeEach
  void start() {
    rig = new SessionRig(directory, "{prompt: 1KiB, queuedPrompts: 2, sessionsPerUser: 2}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'agent':'ful'}                                 | unknown_agent       | Did you mean 'full'?
          {'agent':'bare','model':'m'}                    | unsupported_feature | no choice of model
          {'agent':'bare','approvals':'deny'}             | unsupported_feature | never asks
          {'agent':'bare','budget':{'tokens':5}}          | unsupported_feature | only a budget of time
          {'agent':'full','budget':{'costUsd':5}}         | unsupported_feature | names no model
          {'agent':'full','budget':{'tokns':5}}           | invalid_request     | the fields are costUsd, time, tokens
          {'agent':'full','budget':{'time':'9999999d'}}   | invalid_request     | 'budget.time' must be at most
          {'agent':'full','approvalTimeout':'9999999d'}   | invalid_request     | 'approvalTimeout' must be at most
          {'agent':'full','approvalTimeout':'soon'}       | invalid_request     | 'approvalTimeout' must be a positive duration
          {'agent':'full','delegation':{'depth':4}}       | invalid_request     | limits.delegationDepth
          {'agent':'full','labels':{'drover.parent':'x'}} | invalid_request     | sets the label
          """)
  void aSessionThatCannotBeKeptIsRefusedAndNothingIsWritten(
      String json, String code, String cause) {
    assertThat(rig.outcome(ANN, "create", json)).startsWith(code).contains(cause);
    assertThat(rig.gateway.log.attempts()).isEmpty();
  }

  @Test
  void aSessionKeepsItsOptionsThroughAChangeOfAnother() {
    String id =
        rig.run(ANN, "create", "{'agent':'full','approvalTimeout':'2h','delegation':{}}")
            .path("id")
            .asText();

    JsonNode changed = rig.run(ANN, "update", "{'session':'%s','budget':{'tokens':9}}", id);

    assertThat(changed.path("approvalTimeout").asText()).isEqualTo("2h");
    assertThat(changed.at("/delegation/children").asInt()).isEqualTo(20);
    assertThat(changed.at("/budget/tokens").asInt()).isEqualTo(9);
  }

  @Test
  void aNullLabelIsRefusedByName() {
    assertThat(rig.outcome(ANN, "update", "{'session':'%s','labels':{'a':null}}", rig.create()))
        .isEqualTo("invalid_request: 'labels' must be free of nulls.");
  }

  @Test
  void aCursorMayBeTheLargestLongAsReleasedClientsSendIt() {
    SessionId id = rig.create();

    assertThat(
            rig.run(ANN, "events", "{'session':'%s','before':'%d'}", id, Long.MAX_VALUE)
                .path("events"))
        .hasSize(1);
    assertThat(rig.outcome(ANN, "events", "{'session':'%s','after':%d}", id, Long.MAX_VALUE))
        .startsWith("cursor_ahead");
  }

  @Test
  void aUserHasOnlySoManySessionsOpen() {
    rig.create();
    rig.create();

    assertThat(rig.outcome(ANN, "create", "{'agent':'full'}")).startsWith("too_many_sessions");
    assertThat(rig.outcome(Caller.ROOT, "create", "{'agent':'full'}")).isEqualTo("ok");
  }

  @Test
  void aKeyAnswersItsRepeatsForADayEvenOnceTheQueueIsFull() {
    SessionId id = rig.create();
    String keyed = "{'session':'%s','text':'%s','key':'k'}";
    JsonNode first = rig.run(ANN, "prompt", keyed, id, "one");
    rig.run(ANN, "prompt", "{'session':'%s','text':'two'}", id);

    assertThat(rig.run(ANN, "prompt", keyed, id, "one")).isEqualTo(first);
    assertThat(rig.outcome(ANN, "prompt", keyed, id, "other")).startsWith("key_reused");
    rig.gateway.clock.advance(Duration.ofHours(25));
    assertThat(rig.outcome(ANN, "prompt", keyed, id, "other")).startsWith("queue_full");
  }

  @Test
  void aNotePassesTheChecksOfAPrompt() {
    SessionId id = rig.create();
    rig.run(ANN, "park", "{'session':'%s'}", id);
    assertThat(rig.outcome(ANN, "resume", "{'session':'%s','note':'%s'}", id, "x".repeat(2000)))
        .startsWith("too_large");

    Stream.of("one", "two")
        .forEach(text -> rig.run(ANN, "prompt", "{'session':'%s','text':'%s'}", id, text));
    assertThat(rig.outcome(ANN, "resume", "{'session':'%s','note':'go'}", id))
        .startsWith("queue_full");
    assertThat(rig.outcome(ANN, "resume", "{'session':'%s'}", id)).isEqualTo("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          prompt | 'text':'more'
          prompt | 'text':'more','steer':true
          resume | 'note':'more'
          """)
  void nothingGivesATaskASecondTurn(String op, String fields) {
    SessionId task = rig.gateway.create("s_task", "\"agent\":\"full\"," + TASK);
    rig.gateway.append(task, GatewayRig.prompt("p_1"));
    rig.run(Caller.ROOT, "park", "{'session':'%s'}", task);

    assertThat(rig.outcome(Caller.ROOT, op, "{'session':'%s',%s}", task, fields))
        .startsWith("conflict: A task has one turn");
    assertThat(rig.gateway.session(task).queue()).hasSize(1);
  }
}
