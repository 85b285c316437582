package dev.drover.gateway.control;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.PromptId;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Event;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptRescheduled;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Holds one simulated session's accepted events against the promises about follow-ups, without the
 * fold.
 */
final class FollowUpCheck {
  private final Map<PromptId, String> ranOn;
  private final Consumer<String> note;
  private final Map<PromptId, TurnCompleted> ends = new HashMap<>();
  private final Set<PromptId> started = new HashSet<>();
  private final Map<PromptId, String> named = new HashMap<>();

  private final AttemptCheck attempts;
  private boolean parksOnFailure;

  /** A turn that has promised a follow-up after a limit, which has neither started nor ended. */
  private PromptId promised;

  private boolean waiting;
  private boolean mustPark;
  private boolean noteCameFirst;

  FollowUpCheck(Map<PromptId, String> ranOn, Consumer<String> note) {
    this.ranOn = ranOn;
    this.note = note;
    this.attempts = new AttemptCheck(note);
  }

  void accept(Event event) {
    attempts.accept(event);
    Payload data = event.data();
    if (data instanceof SessionCreated created) {
      parksOnFailure = created.settings().options().onFailure() == OnFailure.PARK;
    } else if (data instanceof PromptSubmitted prompt) {
      submitted(prompt, event.turn());
    } else if (data instanceof PromptRescheduled moved) {
      waiting = moved.resumeAt() != null;
      note.accept("wait " + moved.reason());
    } else if (data instanceof SessionUpdated && promised != null) {
      // Another model ends the wait, and the follow-up is then for the session's own agent.
      waiting = false;
      named.remove(promised.followUp());
    } else if (data instanceof SessionParked parked) {
      mustPark = false;
      note.accept(parked.by().equals("controller") ? "parked on failure" : "parked");
    } else if (data instanceof SessionResumed resumed) {
      mustPark = false;
      noteCameFirst |= resumed.note() != null && promised != null;
    } else if (data instanceof TurnStarted) {
      started(event.turn());
    } else if (data instanceof TurnCompleted end) {
      completed(event.turn(), end);
    } else if (data instanceof SessionStopped) {
      promised = null;
    }
  }

  void end() {
    attempts.end();
    assertThat(promised).as("a turn whose follow-up never came").isNull();
  }

  private void submitted(PromptSubmitted prompt, PromptId after) {
    named.put(prompt.id(), requireNonNullElse(prompt.agent(), "bot"));
    if (after == null) {
      return;
    }
    assertThat(prompt.id()).isEqualTo(after.followUp());
    TurnCompleted end = ends.get(after);
    assertThat(
            switch (prompt.cause()) {
              case LIMIT -> end.continuesAfterLimit();
              case LOST -> end.status() == TurnStatus.LOST;
              case CHECK, SCHEMA -> end.continuesAfterCheck();
              case REVIEW -> false;
            })
        .as("a follow-up with the cause %s after %s", prompt.cause(), end)
        .isTrue();
    waiting = prompt.resumeAt() != null;
    note.accept("follow-up " + prompt.cause());
    if (prompt.cause() == Cause.LIMIT && !waiting) {
      note.accept("fallback");
    }
  }

  private void started(PromptId turn) {
    started.add(turn);
    assertThat(mustPark).as("a turn after a failure, under onFailure: park").isFalse();
    if (promised != null && !noteCameFirst) {
      assertThat(turn).as("a turn on top of half-done work").isEqualTo(promised.followUp());
      assertThat(waiting).as("a follow-up before its wait had ended").isFalse();
      promised = null;
    }
    if (ranOn.containsKey(turn) && named.containsKey(turn)) {
      assertThat(ranOn.get(turn)).as("the agent of %s", turn).isEqualTo(named.get(turn));
    }
  }

  private void completed(PromptId turn, TurnCompleted end) {
    ends.put(turn, end);
    if (end.continuesAfterLimit()) {
      assertThat(promised).as("an earlier follow-up that is still open").isNull();
      promised = turn;
      noteCameFirst = false;
    } else if (promised != null && turn.equals(promised.followUp())) {
      promised = null;
    } else if (started.contains(turn)
        && !end.continuesAfterCheck()
        && (end.status() == TurnStatus.FAILED || end.status() == TurnStatus.LOST)) {
      mustPark = parksOnFailure;
    }
  }
}
