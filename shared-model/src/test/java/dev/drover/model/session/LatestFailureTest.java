package dev.drover.model.session;

import static dev.drover.model.session.Log.aSession;
import static dev.drover.model.session.Log.inTurn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.api.SessionView;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.TurnCompleted;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class LatestFailureTest {
  private final Log log = aSession().assignedTo("w1");

  @Test
  void aSessionShowsItsLatestFailureUntilAnotherTurnStarts() {
    log.running("p1");
    log.then(inTurn("p1", TurnCompleted.failed("agent_exited", "It exited.")).inEpoch(1));
    assertThat(shown()).isEqualTo(new Failure("agent_exited", "It exited."));

    log.running("p2");
    assertThat(shown()).isNull();
    log.then(inTurn("p2", TurnCompleted.interrupted()).inEpoch(1));
    assertThat(shown()).isNull();
  }

  @Test
  void aLongMessageIsCutShort() {
    log.running("p1");
    log.then(inTurn("p1", TurnCompleted.failed("agent_exited", "x".repeat(9000))).inEpoch(1));
    assertThat(shown()).extracting(Failure::message).asString().hasSizeBetween(400, 500);
  }

  private @Nullable Failure shown() {
    return SessionView.of(log.session(), null).activity().failure();
  }
}
