package dev.drover.model.session;

import static dev.drover.model.session.Log.aLineSession;
import static dev.drover.model.session.Log.aSession;
import static dev.drover.model.session.Log.event;
import static dev.drover.model.session.Log.inTurn;
import static dev.drover.model.session.Log.interrupt;
import static dev.drover.model.session.Log.prompt;
import static dev.drover.model.session.Log.rejected;
import static dev.drover.model.session.Log.stop;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.PromptId;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PromptDelivered;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Request;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.Records;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FoldTest {
  private static final Event OUTPUT = event(new Output(Channel.STDOUT, List.of("hi"), false));
  private static final TurnCompleted DONE = TurnCompleted.succeeded("done");

  @Test
  void aLogStartsWithItsOneCreation() {
    Event created = event(new SessionCreated(Settings.of("bot", true), null, "ann"));
    assertThat(new Log().append(prompt("p1"))).isEqualTo(rejected(Rejection.UNKNOWN_SESSION));
    assertThat(aSession().append(created)).isEqualTo(rejected(Rejection.ALREADY_CREATED));
  }

  @Test
  void outputOfAReplacedWorkerIsRejected() {
    Log log = aSession().assignedTo("w1").released();
    assertThat(log.append(OUTPUT.inEpoch(1))).isEqualTo(rejected(Rejection.STALE_EPOCH));
    log.assignedTo("w2");
    assertThat(log.append(OUTPUT.inEpoch(1))).isEqualTo(rejected(Rejection.STALE_EPOCH));
    assertThat(log.append(OUTPUT)).isEqualTo(rejected(Rejection.STALE_EPOCH));
    log.then(OUTPUT.inEpoch(2));
  }

  @Test
  void ofTwoControllersThatPlaceASessionTheFirstWins() {
    Log log = aSession().assignedTo("w1");
    Event rival = event(new SessionAssigned("w2", 9)).inEpoch(1);
    assertThat(log.append(rival)).isEqualTo(rejected(Rejection.ALREADY_OWNED));
    assertThat(log.released().append(rival)).isEqualTo(rejected(Rejection.STALE_EPOCH));
  }

  @Test
  void aRequestIsRememberedForADayOfLogTime() {
    Request request = new Request("r1", "f");
    Log log = aSession().then(prompt("p1").requestedAs(request));
    Instant expiry = Log.START.plus(Duration.ofHours(24));
    Payload again = prompt("p2").data();

    assertThat(log.append(Event.of(Log.ID, expiry.minusMillis(1), again).requestedAs(request)))
        .isEqualTo(rejected(Rejection.DUPLICATE_REQUEST));
    log.then(Event.of(Log.ID, expiry, again).requestedAs(request));
    log.then(
        Event.of(Log.ID, expiry.plus(Duration.ofDays(2)), prompt("p3").data())
            .requestedAs(new Request("r2", "f")));
    assertThat(log.session().requests().oldestFirst()).hasSize(1);
  }

  @Test
  void oneTurnRunsAtATimeAndCompletesOnce() {
    Log log = aSession().assignedTo("w1").running("p1").then(prompt("p2"));
    assertThat(log.append(inTurn("p2", new TurnStarted()).inEpoch(1)))
        .isEqualTo(rejected(Rejection.WORK_OUTSTANDING));
    log.then(inTurn("p1", DONE).inEpoch(1));
    assertThat(log.append(inTurn("p1", DONE).inEpoch(1))).isEqualTo(rejected(Rejection.NOT_QUEUED));
  }

  @Test
  void cancellingAQueuedPromptCannotEndItOnceItRuns() {
    Log log = aSession().assignedTo("w1").running("p1");
    assertThat(log.append(inTurn("p1", TurnCompleted.interrupted())))
        .isEqualTo(rejected(Rejection.STALE_EPOCH));
  }

  @Test
  void anInterruptThatLosesTheRaceNeverHitsTheNextTurn() {
    Log log = aSession().assignedTo("w1").running("p1");
    log.then(inTurn("p1", DONE).inEpoch(1).acking(3)).running("p2").then(interrupt("p1"));
    assertThat(log.orders()).containsExactly("4 Run");
  }

  @Test
  void aPromptThatIsInterruptedInTheQueueNeverStarts() {
    Log log = aSession().then(prompt("p1")).then(interrupt("p1")).assignedTo("w1");
    assertThat(log.append(inTurn("p1", new TurnStarted()).inEpoch(1)))
        .isEqualTo(rejected(Rejection.NOT_QUEUED));
  }

  @Test
  void aParkedSessionStartsNoTurn() {
    Log log = aSession().assignedTo("w1").then(event(new SessionParked(null))).then(prompt("p1"));
    Event start = inTurn("p1", new TurnStarted()).inEpoch(1);
    assertThat(log.append(start)).isEqualTo(rejected(Rejection.SESSION_PARKED));
    log.then(event(new SessionResumed(null))).then(start);
  }

  @Test
  void theFirstAnswerWins() {
    Log log = aSession().assignedTo("w1").running("p1");
    log.then(event(InteractionRequested.permission("i1", "rm", null, null)).inEpoch(1).acking(3));
    log.then(event(InteractionResolved.of("i1", Decision.DENY, "ann")));
    assertThat(log.append(event(InteractionResolved.of("i1", Decision.ALLOW, "bob"))))
        .isEqualTo(rejected(Rejection.NOT_OPEN));
    assertThat(log.orders()).containsExactly("4 Resolve");
  }

  @Test
  void aStopWaitsForEveryPromptToComplete() {
    Log log = aSession().assignedTo("w1").running("p1").then(prompt("p2")).then(stop());
    Event stopped = event(new SessionStopped("requested"));
    assertThat(log.append(prompt("p3"))).isEqualTo(rejected(Rejection.SESSION_STOPPED));
    assertThat(log.append(event(new SessionReleased("stopped")).inEpoch(1)))
        .isEqualTo(rejected(Rejection.WORK_OUTSTANDING));
    log.then(inTurn("p1", DONE).inEpoch(1)).released();
    assertThat(log.append(stopped)).isEqualTo(rejected(Rejection.WORK_OUTSTANDING));
    log.then(inTurn("p2", TurnCompleted.interrupted())).then(stopped);
    assertThat(log.append(event(Notice.info("x")))).isEqualTo(rejected(Rejection.SESSION_STOPPED));
    log.then(event(new SessionDeleted(null)));
  }

  @Test
  void aLineAgentsInputIsOrderedInOneEpochOnly() {
    Log log = aLineSession().then(prompt("p1")).assignedTo("w1").then(prompt("p2"));
    assertThat(log.orders()).containsExactly("1 Open", "2 Run", "3 Run");
    log.then(event(new PromptDelivered(new PromptId("p1"))).inEpoch(1).acking(2));
    assertThat(log.append(event(new SessionReleased("worker_lost")).inEpoch(1)))
        .isEqualTo(rejected(Rejection.WORK_OUTSTANDING));
    log.then(event(new PromptDropped(List.of(new PromptId("p2")))).inEpoch(1));
    assertThat(log.released().assignedTo("w2").orders()).containsExactly("1 Open");
  }

  @Test
  void usageCountsEachTurnOnceEvenIfItIsLost() {
    Usage some = new Usage("m", 10, 2, 1, 5, 0.25);
    Log log = aSession().assignedTo("w1").running("p1");
    log.then(event(new UsageUpdated(some)).inEpoch(1));
    log.then(inTurn("p1", DONE.withUsage(some)).inEpoch(1)).running("p2");
    log.then(event(new UsageUpdated(some)).inEpoch(1));
    log.then(inTurn("p2", new TurnCompleted(TurnStatus.LOST, null, null, null)).inEpoch(1));
    assertThat(log.session().usage()).isEqualTo(new Usage("m", 20, 4, 2, 10, 0.5));
  }

  @Test
  void theNextOwnerIsToldWhichConversationToResume() {
    Log log = aSession().assignedTo("w1").then(event(new ConversationUpdated("c9")).inEpoch(1));
    assertThat(log.released().assignedTo("w2").session().lease().orders())
        .containsExactly(
            new Order(
                1,
                Records.with(
                    new Order.Open(Settings.of("bot", true), "c9", 1, null),
                    "owner",
                    log.session().by())),
            new Order(2, new Order.Confirm()));
  }
}
