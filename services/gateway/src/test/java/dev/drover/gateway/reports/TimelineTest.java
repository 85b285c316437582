package dev.drover.gateway.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.gateway.reports.Timeline.Span;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Outage;
import dev.drover.model.event.Check;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.JobCompleted;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Times are seconds. In each test, the turn p1 has run on w1 since 2. */
class TimelineTest {
  private static final PromptId P1 = new PromptId("p1");
  private final List<Entry> log = new ArrayList<>();
  private int epoch;

  @BeforeEach
  void startATurn() {
    add(
        0,
        new SessionCreated(Settings.of("bot", true), prompt("p1", "fix the\n  build"), "ann"),
        null);
    assign(1, "w1");
    add(2, new TurnStarted(), "p1");
  }

  @Test
  void anOutageRunsFromTheLastHeartbeatAndNotFromTheRestart() {
    add(5, prompt("p2", "then test"), null);
    lose(95, at(10));
    assign(95, "w2");
    add(96, new TurnStarted(), "p2");

    Timeline timeline = Timeline.of(log);
    assertThat(timeline.outages())
        .containsExactly(new Outage("w1", 1, at(10), true, at(95), P1, null, at(96), "w2"));
    assertThat(timeline.spans())
        .extracting(Span::label, Span::start, Span::end)
        .containsExactly(
            tuple("w1", at(1), at(10)),
            tuple("fix the build", at(2), at(10)),
            tuple("w2", at(95), null),
            tuple("then test", at(96), null));
  }

  @Test
  void aCheckLastsUntilItsOwnTurnEndsAndHasItsOwnVerdict() {
    add(3, new CheckStarted("make test", 1, 3), "p1");
    add(4, TurnCompleted.interrupted(), "queued");
    add(
        9,
        TurnCompleted.failed(Failure.INVALID_OUTPUT, "No.").withCheck(Check.exited(0, "")),
        "p1");

    assertThat(Timeline.of(log).spans())
        .extracting(Span::label, Span::start, Span::end, Span::outcome)
        .endsWith(
            tuple("fix the build", at(2), at(9), "failed"),
            tuple("Check, attempt 1 of 3: make test", at(3), at(9), "passed"));
  }

  @Test
  void anEventAfterTheLastHeartbeatIsALaterSign() {
    add(11, new SessionConfirmed(), null);
    lose(95, at(10));
    assertThat(outage().lastHeard()).isEqualTo(at(11));
  }

  @Test
  void anOldLogGivesTheWorkersLastEventAndSaysThatItIsOnlyThat() {
    add(7, new SessionConfirmed(), null);
    add(50, prompt("p2", "anyone?"), null);
    add(95, new JobCompleted("j", "stopped", "Its worker went away."), "p1");
    lose(95, null);
    assertThat(outage()).isEqualTo(new Outage("w1", 1, at(7), false, at(95), P1, null, null, null));
  }

  @Test
  void withNoSignOfTheWorkerNoTimeIsMadeUp() {
    lose(95, null);
    assertThat(outage().lastHeard()).isNull();
  }

  @Test
  void aWorkerThatIsLostBeforeItRunsAnythingDoesNotEndTheOutage() {
    add(5, prompt("p2", "then test"), null);
    lose(20, at(10));
    assign(20, "w2");
    add(30, new SessionReleased("worker_lost", at(19)), null);
    assign(200, "w3");
    add(201, new TurnStarted(), "p2");

    assertThat(Timeline.of(log).outages())
        .extracting(Outage::worker, Outage::lostTurn, Outage::workingAgain, Outage::workingOn)
        .containsExactly(tuple("w1", P1, at(201), "w3"), tuple("w2", null, at(201), "w3"));
  }

  @Test
  void aSessionWithNothingToDoIsNotBlamedForTheWaitForItsNextPrompt() {
    lose(20, at(10));
    add(5000, new SessionResumed(null, "ann", prompt("p2", "go on")), null);
    assign(5000, "w1");
    add(5001, new TurnStarted(), "p2");

    assertThat(outage().prompted()).isEqualTo(at(5000));
    assertThat(Timeline.of(log).prompts()).containsEntry("p2", "go on");
  }

  @Test
  void aFollowUpOfDroversIsWorkThatWasWaiting() {
    lose(20, at(10));
    add(21, PromptSubmitted.of(P1.followUp(), "go on", "controller"), "p1");
    assign(60, "w1");
    add(61, new TurnStarted(), P1.followUp().value());

    assertThat(outage().prompted()).isNull();
    assertThat(outage().workingAgain()).isEqualTo(at(61));
  }

  private Outage outage() {
    return Timeline.of(log).outages().get(0);
  }

  private void assign(long second, String worker) {
    add(second, new SessionAssigned(worker, ++epoch), null);
  }

  private void lose(long second, Instant lastHeard) {
    add(second, new TurnCompleted(TurnStatus.LOST, null, null, null), "p1");
    add(second, new SessionReleased("worker_lost", lastHeard), null);
  }

  private void add(long second, Payload data, String turn) {
    Event event = Event.of(new SessionId("s_1"), at(second), data).inEpoch(epoch);
    log.add(new Entry(log.size() + 1, event.inTurn(turn == null ? null : new PromptId(turn))));
  }

  private static PromptSubmitted prompt(String id, String text) {
    return PromptSubmitted.of(new PromptId(id), text, "ann");
  }

  private static Instant at(long second) {
    return Instant.ofEpochSecond(second);
  }
}
