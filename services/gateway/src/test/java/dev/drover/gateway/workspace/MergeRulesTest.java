package dev.drover.gateway.workspace;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeRulesTest {
  @AutoClose private GatewayRig rig;
  private SessionId id;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    id = rig.create("s_1", "");
  }

  @Test
  void aMergeWaitsForTheEndOfATurn() {
    PromptId turn = new PromptId("p_1");
    rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(1));
    rig.append(id, GatewayRig.prompt("p_1"));
    Session running = rig.append(rig.event(id, new TurnStarted()).inEpoch(1).inTurn(turn));
    Session idle = rig.append(rig.event(id, TurnCompleted.succeeded("")).inEpoch(1).inTurn(turn));

    assertThatThrownBy(() -> MergeRules.checkMayBegin(running))
        .matches(ErrorCode.INTERRUPTED::matches);
    assertThatCode(() -> MergeRules.checkMayBegin(idle)).doesNotThrowAnyException();
  }

  @Test
  void aSessionThatWasPlacedDuringAMergeMayHaveMissedIt() {
    Session before = rig.session(id);
    Session queued = rig.append(id, GatewayRig.prompt("p_1"));
    Session placed = rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(1));

    assertThatCode(() -> MergeRules.checkNoTurnMissedIt(before, queued)).doesNotThrowAnyException();
    assertThatThrownBy(() -> MergeRules.checkNoTurnMissedIt(before, placed))
        .matches(ErrorCode.INTERRUPTED::matches);
  }
}
