package dev.drover.model.session;

import static dev.drover.model.session.Log.aSession;
import static dev.drover.model.session.Log.inTurn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.TurnCompleted;
import org.junit.jupiter.api.Test;

class NoWorkspaceTest {
  private static final Payload SAVED = new CheckpointSaved(new CheckpointId(1, 1), 10);

  private final Log log = aSession().assignedTo("w1");
  private int turns;

  @Test
  void aSessionSaysWhyItHasNoWorkspaceUntilATurnGetsOne() {
    SessionView failed = afterTurn(TurnCompleted.failed("ref_not_found", "No such ref."));
    assertThat(failed.workspaceError()).isEqualTo(new Failure("ref_not_found", "No such ref."));
    assertThat(failed.reason()).isEqualTo("It has no workspace. No such ref.");
    assertThat(afterTurn(TurnCompleted.interrupted()).workspaceError()).isNotNull();

    SessionView made = afterTurn(SAVED, TurnCompleted.failed("setup_failed", "It exited."));
    assertThat(made.workspaceError()).isNull();
    assertThat(made.reason()).isNull();
  }

  @Test
  void aTimeOutCountsOnlyIfNoWorkspaceWasEverSaved() {
    Payload timeOut = TurnCompleted.failed("timeout", "It ran past 15m.");
    assertThat(afterTurn(timeOut).workspaceError()).isNotNull();
    assertThat(afterTurn(SAVED, timeOut).workspaceError()).isNull();
  }

  @Test
  void aFailureOfTheAgentSaysNothingOfTheWorkspace() {
    assertThat(afterTurn(TurnCompleted.failed("agent_exited", "No.")).workspaceError()).isNull();
  }

  private SessionView afterTurn(Payload... facts) {
    String turn = "p" + ++turns;
    log.running(turn);
    assertThat(SessionView.of(log.session(), null).workspaceError()).isNull();
    for (Payload fact : facts) {
      log.then(inTurn(turn, fact).inEpoch(1));
    }
    return SessionView.of(log.session(), null);
  }
}
