package dev.drover.gateway.teams;

import static dev.drover.gateway.teams.TeamCluster.ANN;
import static dev.drover.gateway.teams.TeamCluster.BOB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.SessionId;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.ToolCall;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.Records;
import dev.drover.model.session.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TeamRequirementsTest {
  private static final String UNMET = "requirement_unmet";

  @AutoClose private TeamCluster cluster;

  @BeforeEach
  void start(@TempDir Path directory) {
    cluster = new TeamCluster(directory);
  }

  @Test
  void theStrictestOfAllPoliciesRules() {
    cluster.saveTeam("{'id':'app','members':['ann']}");
    cluster.saveTeam("{'id':'everyone','members':['*'],'require':{'policy':'read-only'}}");
    SessionId id = cluster.create(ANN, "{'agent':'first','prompt':'Go.','approvals':'edits'}");

    cluster.fromAgent(
        id, request("edit", new ToolCall("Edit", "edit", null, List.of("a.txt"), false)));
    cluster.rig.loop.until(() -> cluster.rig.log.active().get(id).interactions().isEmpty());

    assertThat(cluster.session(id).settings().team()).isEqualTo("app");
    assertThat(cluster.all(id, InteractionResolved.class))
        .extracting(InteractionResolved::decision, InteractionResolved::by)
        .containsExactly(tuple(Decision.DENY, "policy:read-only/otherwise"));
  }

  @Test
  void aMemberAllowsOnlyTheOneCallThatThePolicyLeavesToThem() {
    require("'policy':'edits'");
    SessionId id = cluster.start(ANN);
    SessionRig gateway = cluster.gateway(1);
    String answer = "{'session':'%s','interaction':'run',%s}";
    cluster.killGateways();
    cluster.fromAgent(
        id, request("run", new ToolCall("Bash", "execute", "make", List.of(), false)));

    assertThat(gateway.outcome(ANN, "answer", answer, id, "'decision':'allow'")).startsWith(UNMET);

    cluster.startGateways();
    cluster.tick();
    cluster.rig.loop.until(
        () -> cluster.rig.log.active().get(id).interactions().get(0).referredBy() != null);
    assertThat(gateway.outcome(ANN, "answer", answer, id, "'option':'always'")).startsWith(UNMET);
    assertThat(gateway.outcome(ANN, "answer", answer, id, "'decision':'allow'")).isEqualTo("ok");
  }

  @Test
  void aPolicyThatIsRequiredLaterTakesOverARunningSession() {
    SessionId asking = cluster.create(ANN, "{'agent':'first','prompt':'Go.','approvals':'allow'}");
    SessionId unasking =
        cluster.create(ANN, "{'agent':'first','prompt':'Go.','mode':'bypassPermissions'}");

    require("'policy':'read-only'");

    assertThat(cluster.session(asking).settings().approvals()).isEqualTo("read-only");
    assertThat(cluster.endings(asking)).isEmpty();
    assertThat(cluster.session(unasking).settings())
        .extracting(Settings::approvals, Settings::mode)
        .containsExactly("read-only", null);
    assertThat(cluster.endings(unasking)).containsExactly(UNMET);
  }

  @Test
  void anAgentThatSwitchesToAModeThatDoesNotAskIsStartedAgain() {
    require("'policy':'edits'");
    SessionId id = cluster.start(ANN);

    cluster.fromAgent(id, new AgentChanged(null, "acceptEdits"));
    cluster.gateway(1).run(ANN, "prompt", "{'session':'%s','text':'Again.'}", id);
    cluster.finish(id, TurnStatus.INTERRUPTED, null);

    assertThat(cluster.endings(id)).containsExactly(UNMET);
    Session session = cluster.session(id);
    assertThat(session.epoch()).isEqualTo(2);
    assertThat(session.turn().interrupted()).isFalse();
    assertThat(session.roster()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "first|'agents':['second']",
        "first|'sandbox':'bubblewrap'",
        "unasking|'policy':'edits'"
      })
  void workThatCannotMeetALaterRequirementEnds(String agent, String requirement) {
    SessionId id = cluster.create(ANN, "{'agent':'" + agent + "','prompt':'Go.'}");
    cluster.gateway(1).run(ANN, "prompt", "{'session':'%s','text':'Queued.'}", id);

    require(requirement);
    cluster.finish(id, TurnStatus.INTERRUPTED, null);

    assertThat(cluster.endings(id)).containsExactly(UNMET);
    assertThat(cluster.all(id, TurnStarted.class)).hasSize(1);
    assertThat(cluster.session(id).queue()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"handoff|'agent':'first'", "prompt|'agent':'first','text':'Go.'"})
  void aSessionWhoseAgentNeverAsksGoesOnWithOneThatDoes(String op, String fields) {
    SessionId id = cluster.create(ANN, "{'agent':'unasking'}");
    require("'policy':'edits'");
    SessionRig gateway = cluster.gateway(1);

    assertThat(gateway.outcome(ANN, "prompt", "{'session':'%s','text':'Go.'}", id))
        .startsWith(UNMET)
        .contains("never asks");
    assertThat(gateway.outcome(ANN, "update", "{'session':'%s','title':'Kept'}", id))
        .isEqualTo("ok");
    assertThat(gateway.outcome(ANN, op, "{'session':'%s',%s}", id, fields)).isEqualTo("ok");

    cluster.settle();
    assertThat(cluster.session(id).settings().approvals()).isEqualTo("edits");
    assertThat(cluster.endings(id)).isEmpty();
  }

  @Test
  void anAdminHearsOfRequirementsThatNoAgentMeets() {
    require("'policy':'edits','agents':['unasking']");

    assertThat(
            cluster
                .gateway(0)
                .run(TeamCluster.ADMIN, "team", "{'team':'web'}")
                .at("/warnings/0")
                .asText())
        .startsWith("ann can run no agent");
  }

  @Test
  void aLineAgentIsParkedAndCannotBeResumed() {
    SessionId id = cluster.create(ANN, "{'agent':'lines'}");

    require("'policy':'edits'");

    assertThat(cluster.session(id).hold().reason()).contains("never asks");
    assertThat(cluster.gateway(1).outcome(ANN, "resume", "{'session':'%s'}", id)).startsWith(UNMET);
  }

  @Test
  void whatMeetsTheRequirementsPasses() {
    require("'policy':'edits'");
    SessionRig gateway = cluster.gateway(1);
    SessionId id =
        cluster.create(
            ANN,
            "{'agent':'first','approvals':'deny','mode':'plan','workspace':{'kind':'scratch','setup':'ls -l'}}");

    assertThat(
            gateway
                .run(ANN, "update", "{'session':'%s','approvals':null}", id)
                .path("approvals")
                .asText())
        .isEqualTo("edits");
    assertThat(gateway.outcome(BOB, "create", "{'agent':'unasking','approvals':'allow'}"))
        .isEqualTo("ok");
  }

  private void require(String requirement) {
    cluster.saveTeam("{'id':'web','members':['ann'],'require':{" + requirement + "}}");
  }

  private static InteractionRequested request(String id, ToolCall call) {
    return Records.with(
            InteractionRequested.permission(id, id, null, null),
            "options",
            List.of(new InteractionRequested.Choice("always", "allow_always", "Always")))
        .withTool(call);
  }
}
