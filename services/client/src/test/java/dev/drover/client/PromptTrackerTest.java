package dev.drover.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PromptTrackerTest {
  private static final PromptId FIRST = new PromptId("p_first");
  private static final PromptId NOTE = new PromptId("p_note");
  private static final TurnCompleted DONE = TurnCompleted.succeeded("done");
  private static final TurnCompleted LIMITED =
      TurnCompleted.failed(new Failure("api_error", "Slow down.", Failure.Kind.QUOTA, null))
          .continuing(null);
  private static final TurnCompleted LOST =
      new TurnCompleted(TurnStatus.LOST, null, null, null).continuing(null);

  private final PromptTracker tracker = new PromptTracker(FIRST);

  private Optional<TurnCompleted> tell(PromptId turn, Payload data) {
    return tracker.accept(Event.of(new SessionId("s_test"), Instant.EPOCH, data).inTurn(turn));
  }

  private void followUp(PromptId turn) {
    tell(turn, PromptSubmitted.of(turn.followUp(), "Go on.", "controller"));
  }

  private void resumeWithANote() {
    tell(null, new SessionResumed(null, "ada", PromptSubmitted.of(NOTE, "Do less.", "ada")));
  }

  @Test
  void theResultIsThatOfTheLastFollowUp() {
    assertThat(tell(FIRST, LIMITED)).isEmpty();
    followUp(FIRST);
    assertThat(tell(new PromptId("p_other"), TurnCompleted.interrupted())).isEmpty();
    assertThat(tell(FIRST.followUp(), LOST)).isEmpty();
    followUp(FIRST.followUp());

    assertThat(tell(FIRST.followUp().followUp(), DONE)).contains(DONE);
  }

  @Test
  void aSteeringPromptFollowsTheAttemptsOfTheTurnThatItJoined() {
    PromptId joined = new PromptId("p_joined");
    TurnCompleted rejected = TurnCompleted.failed(Failure.CHECK_FAILED, "No.");
    tell(joined, new PromptSubmitted(FIRST, "Hurry.", "ada", false, true, List.of()));

    assertThat(tell(FIRST, rejected)).isEmpty();
    assertThat(tell(joined, rejected.continuing(null))).isEmpty();
    assertThat(tell(joined.followUp(), DONE)).contains(DONE);
  }

  @Test
  void aNoteTakesThePlaceOfAFollowUpThatWaitsForALimit() {
    tell(FIRST, LIMITED);
    followUp(FIRST);
    resumeWithANote();

    assertThat(tell(FIRST.followUp(), TurnCompleted.interrupted())).isEmpty();
    assertThat(tell(NOTE, DONE)).contains(DONE);
  }

  @Test
  void aNoteTakesThePlaceOfALostTurnsFollowUpThatIsNotQueuedYet() {
    tell(FIRST, LOST);
    resumeWithANote();

    assertThat(tracker.current()).isEqualTo(NOTE);
  }

  @Test
  void aLostTurnsFollowUpThatIsQueuedRunsAfterANote() {
    tell(FIRST, LOST);
    followUp(FIRST);
    resumeWithANote();

    assertThat(tracker.current()).isEqualTo(FIRST.followUp());
  }

  @Test
  void aPromptThatSteeredATurnHasThatTurnsResult() {
    PromptId steered = new PromptId("p_steered");
    tell(
        steered,
        new PromptSubmitted(
            FIRST, "Left.", "ada", false, true, List.of(), null, null, null, null, null));

    assertThat(tell(FIRST, TurnCompleted.failed(LIMITED.error()))).isEmpty();
    assertThat(tell(steered, LIMITED)).isEmpty();
    assertThat(tell(steered.followUp(), DONE)).contains(DONE);
  }

  @Test
  void aStopEndsTheWaitForAFollowUp() {
    tell(FIRST, LIMITED);

    assertThat(tell(null, new SessionStopped("requested"))).contains(TurnCompleted.interrupted());
  }
}
