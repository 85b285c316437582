package dev.drover.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.model.SessionId;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionReferred;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.ToolCall;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.settings.SettingsLog;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyEnforcerTest {
  private GatewayRig rig;
  private PolicyEnforcer enforcer;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    enforcer =
        new PolicyEnforcer(
            rig.loop.context(),
            rig.log,
            new SettingsLog(new MemoryTopic()),
            id -> true,
            rig.clock,
            rig.faults);
    rig.loop.run(() -> rig.log.listen(enforcer));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aRulingThatCouldNotBeAppendedIsMadeAgain() {
    rig.log.failAppends(ErrorCode.OVERLOADED.exception("Kafka is slow."));
    SessionId id = asking("s_1", "read-only");
    rig.loop.until(() -> !rig.log.attempts().isEmpty());

    rig.log.failAppends(null);

    assertThat(rulingOn(id))
        .isInstanceOfSatisfying(
            InteractionResolved.class,
            ruling -> assertThat(ruling.decision()).isEqualTo(Decision.DENY));
    assertThat(rig.faults.problem()).isEmpty();
  }

  @Test
  void aPolicyThatWasRemovedAsksAPerson() {
    assertThat(rulingOn(asking("s_1", "removed"))).isInstanceOf(InteractionReferred.class);
  }

  @Test
  void aSessionThatThrowsDelaysNoOthersRuling() {
    rig.log.throwOnAppendsOf(new SessionId("s_bad"));
    asking("s_bad", "read-only");

    assertThat(rulingOn(asking("s_good", "read-only"))).isInstanceOf(InteractionResolved.class);
    rig.loop.until(() -> rig.faults.problem().isPresent());
    assertThat(rig.faults.problem().orElseThrow()).contains("PolicyEnforcer (1 session)");
  }

  @ParameterizedTest
  @CsvSource({"read, interaction.referred", "edit, interaction.resolved"})
  void aPolicyCanRefuseButNotAllowWhatIsForAPersonOnly(String kind, String ruling) {
    InteractionRequested asked =
        InteractionRequested.permission("i1", "a", null, null)
            .withTool(new ToolCall("tool", kind, null, List.of("a"), false))
            .personOnly(true);
    assertThat(rulingOn(asking("s_1", "read-only", asked)).type()).isEqualTo(ruling);
  }

  @Test
  void aHostIsLeftToAPersonWithAReasonThatFitsIt() {
    InteractionRequested host =
        InteractionRequested.permission("host-1", "Connect to a.io:443", null, null)
            .personOnly(true);

    assertThat(rulingOn(asking("s_1", "edits", host)))
        .isInstanceOfSatisfying(
            InteractionReferred.class,
            referral -> assertThat(referral.message()).isEqualTo("Only a person can allow this."));
  }

  private SessionId asking(String name, String policy) {
    return asking(name, policy, InteractionRequested.permission("i1", "rm", null, null));
  }

  private SessionId asking(String name, String policy, InteractionRequested asked) {
    SessionId id = rig.create(name, "\"approvals\":\"" + policy + "\"");
    rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(1));
    rig.append(rig.event(id, asked).inEpoch(1));
    return id;
  }

  private Payload rulingOn(SessionId id) {
    rig.loop.until(
        () -> {
          enforcer.tick();
          return rig.log.active().get(id).interactions().stream()
              .allMatch(open -> open.referredBy() != null);
        });
    List<Event> events = rig.events(id);
    return events.get(events.size() - 1).data();
  }
}
