package dev.drover.gateway.sessions;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests that name a recovery, or another agent. */
class RecoveryRequestsTest {
  @AutoClose private SessionRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new SessionRig(directory, "{}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'recovery':{'wait':'soon'}                                  | 'recovery.wait'
      'recovery':{'wait':'36d'}                                   | must be from 1s to 35d
      'recovery':{'wait':'5ms'}                                   | must be from 1s to 35d
      'recovery':{'wiat':'1h'}                                    | wiat
      'recovery':{'fallback':[{'agent':''}]}                      | Neither is empty
      'recovery':{'fallback':[{'agent':'bear'}]}                  | The fallback 'bear' could not take over. There is no agent 'bear'.
      'recovery':{'fallback':[{'agent':'bare','model':'x'}]}      | has no choice of model
      'approvals':'deny','recovery':{'fallback':[{'agent':'bare'}]} | 'deny' cannot be enforced
      'onFailure':'stop'                                          | onFailure
      """)
  void aRecoveryThatCouldNotWorkIsRefusedAtOnce(String members, String cause) {
    assertThat(rig.outcome(ANN, "create", "{'agent':'full',%s}", members)).contains(cause);
    assertThat(rig.outcome(ANN, "update", "{'session':'%s',%s}", rig.create(), members))
        .contains(cause);
  }

  @Test
  void aChangeIsCheckedAgainstEveryAgentThatMayYetRun() {
    SessionId withFallback = rig.create();
    rig.run(
        ANN, "update", "{'session':'%s','recovery':{'fallback':[{'agent':'bare'}]}}", withFallback);
    SessionId withGuest = rig.create();
    rig.run(ANN, "prompt", "{'session':'%s','text':'x','agent':'bare'}", withGuest);

    assertThat(List.of(withFallback, withGuest))
        .allSatisfy(
            id ->
                assertThat(rig.outcome(ANN, "update", "{'session':'%s','approvals':'deny'}", id))
                    .contains("Agent 'bare' never asks"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'agent':'bear'               | There is no agent 'bear'
      'agent':'bare'               | 'deny' cannot be enforced
      'agent':'full','steer':true  | names no agent or model
      'model':''                   | 'model' is empty
      """)
  void aPromptGoesOnlyToAnAgentThatCanTakeIt(String members, String cause) {
    String id = rig.run(ANN, "create", "{'agent':'full','approvals':'deny'}").path("id").asText();
    assertThat(rig.outcome(ANN, "prompt", "{'session':'%s','text':'x',%s}", id, members))
        .contains(cause);
  }

  @Test
  void nothingIsWrittenThatWouldHaltAGatewayOfAnEarlierRelease() {
    rig.isUpgraded = false;
    assertThat(
            List.of(
                rig.outcome(ANN, "create", "{'agent':'full','onFailure':'park'}"),
                rig.outcome(
                    ANN, "update", "{'session':'%s','recovery':{'wait':'1h'}}", rig.create()),
                rig.outcome(
                    ANN, "prompt", "{'session':'%s','text':'x','agent':'bare'}", rig.create())))
        .allMatch(outcome -> outcome.startsWith("upgrade_required"));
    assertThat(rig.outcome(ANN, "create", "{'agent':'full','onFailure':'continue','recovery':{}}"))
        .isEqualTo("ok");
  }

  @Test
  void nullTurnsBothSettingsOff() {
    JsonNode made =
        rig.run(ANN, "create", "{'agent':'full','onFailure':'park','recovery':{'wait':'1h'}}");
    assertThat(made.at("/recovery/wait").asText()).isEqualTo("1h");
    JsonNode changed =
        rig.run(
            ANN,
            "update",
            "{'session':'%s','recovery':null,'onFailure':null}",
            made.path("id").asText());
    assertThat(changed.fieldNames()).toIterable().doesNotContain("recovery", "onFailure");
  }
}
