package dev.drover.model.session;

import static dev.drover.model.session.Log.aSession;
import static dev.drover.model.session.Log.event;
import static dev.drover.model.session.Log.inTurn;
import static dev.drover.model.session.Log.prompt;
import static dev.drover.model.session.Log.rejected;
import static dev.drover.model.session.Log.stop;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Access;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Settings;
import dev.drover.model.event.ToolCall;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Spend;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How parks, hand-offs, edits and changed settings fold. */
class ControlsTest {
  private static final Event PARK = event(new SessionParked(null, "ann", null));
  private static final Event CUT =
      inTurn(
          "p1",
          new ControlRequested(
              ControlRequested.Action.INTERRUPT,
              "controller",
              null,
              new Failure(Failure.PARKED, "")));

  private static Event handTo(String agent, int revision) {
    return event(new SessionUpdated(Settings.of(agent, true), revision, "ann"));
  }

  private static Event end(String turn, TurnCompleted how, int epoch) {
    return inTurn(turn, how).inEpoch(epoch);
  }

  private static Order.Task lastOrder(Log log) {
    List<Order> orders = log.session().lease().orders();
    return orders.get(orders.size() - 1).task();
  }

  @Test
  void noTurnStartsOnAnAgentThatIsToBeReplaced() {
    Log log = aSession().assignedTo("w1").then(prompt("p1")).then(handTo("other", 1));
    assertThat(log.append(inTurn("p1", new TurnStarted()).inEpoch(1)))
        .isEqualTo(rejected(Rejection.RECALLED));
    assertThat(log.append(handTo("third", 1))).isEqualTo(rejected(Rejection.STALE_SETTINGS));
  }

  @Test
  void aTurnThatRunsThroughAHandOffIsTheOldAgentsAndTheNewOneIsBriefedUntilItHasHeard() {
    Log log =
        aSession()
            .assignedTo("w1")
            .running("p1")
            .then(handTo("other", 1))
            .then(event(new ConversationUpdated("old")).inEpoch(1))
            .then(end("p1", TurnCompleted.succeeded(""), 1));
    assertThat(log.session().ledger()).map(Spend::agent).containsExactly("bot");

    log.released().assignedTo("w1");
    assertThat(log.session().conversation()).isNull();
    log.running("p2").then(end("p2", TurnCompleted.failed("not_signed_in", ""), 2)).running("p3");
    assertThat(((Order.Run) lastOrder(log)).briefing()).isTrue();
    log.then(end("p3", TurnCompleted.succeeded(""), 2)).running("p4");
    assertThat(((Order.Run) lastOrder(log)).briefing()).isFalse();
  }

  @Test
  void anAgentThatGetsItsSessionBackBeforeAnotherHasRunKeepsItsConversation() {
    Log log =
        aSession()
            .assignedTo("w1")
            .then(event(new ConversationUpdated("own")).inEpoch(1))
            .then(handTo("other", 1))
            .then(handTo("bot", 2))
            .released()
            .assignedTo("w1");
    assertThat(log.session().conversation()).isEqualTo("own");
  }

  @Test
  void aTurnThatAParkCutsIsFollowedUpUnlessANoteTakesItsPlace() {
    Log log =
        aSession()
            .assignedTo("w1")
            .running("p1")
            .then(event(new SessionConfirmed()).inEpoch(1))
            .then(prompt("p2"));
    assertThat(log.append(CUT)).isEqualTo(rejected(Rejection.NOT_PARKED));
    log.then(PARK).then(CUT).then(end("p1", TurnCompleted.interrupted(), 1));
    assertThat(log.session().continuity().followUp()).hasToString("p1");

    log.then(
        event(
            new SessionResumed(null, "ann", PromptSubmitted.of(new PromptId("note"), "", "ann"))));
    assertThat(log.session().continuity().followUp()).isNull();
    assertThat(log.session().queue())
        .map(prompt -> prompt.id().value())
        .containsExactly("note", "p2");
    assertThat(lastOrder(log)).isInstanceOf(Order.Confirm.class);
  }

  @Test
  void anEditNeedsAParkedSessionWithNoOwnerAndIsKeptUntilACheckpointHoldsIt() {
    Event edit = event(new WorkspaceEdited("a", null, "ann"));
    Log log = aSession().assignedTo("w1").then(PARK);
    assertThat(log.append(edit)).isEqualTo(rejected(Rejection.NOT_PARKED));
    log.released().then(edit).then(edit).then(event(new SessionResumed(null))).assignedTo("w2");
    assertThat(((Order.Open) log.session().lease().orders().get(0).task()).edits()).hasSize(1);
    assertThat(
            log.then(event(new CheckpointSaved(new CheckpointId(2, 1), 0)).inEpoch(2))
                .session()
                .continuity()
                .edits())
        .isEmpty();
  }

  @Test
  void theWaitForAnAnswerIsNotWork() {
    Instant later = Log.START.plus(Duration.ofDays(3));
    Log log =
        aSession()
            .assignedTo("w1")
            .running("p1")
            .then(
                Event.of(
                        Log.ID,
                        Log.START.plusSeconds(5),
                        InteractionRequested.permission("i", "rm", null, null))
                    .inEpoch(1))
            .then(Event.of(Log.ID, later, InteractionResolved.of("i", Decision.ALLOW, "ann")));
    assertThat(log.session().workedAt(later.plusSeconds(2))).hasSeconds(7);
  }

  @Test
  void aCallThatIsOnlyPreviewedIsNotOfferedToRules() {
    InteractionRequested asked =
        InteractionRequested.permission("i", "ls", null, null)
            .withTool(new ToolCall("Shell", "execute", "ls …", List.of(), false));
    Log log =
        aSession()
            .assignedTo("w1")
            .then(event(asked).withData(asked, new Blob("b", 1, "", null)).inEpoch(1));
    assertThat(log.session().interactions().get(0).tool()).isNull();
  }

  @Test
  void onlyARecordThatNeedsTheSecondFoldSaysSo() {
    assertThat(
            Stream.of(prompt("p"), Log.stop(), PARK, CUT, handTo("a", 1))
                .map(each -> Json.parseObject(EventCodec.encode(each)).path("fold").asInt()))
        .containsExactly(0, 0, 2, 2, 2);
  }

  /** The file was written by the release that had that format. */
  @Test
  void aSnapshotOfTheFirstFormatOpensWholeAndFoldsOn() throws IOException {
    byte[] stored = getClass().getResourceAsStream("/snapshot-1.json").readAllBytes();
    Session session = Json.read(stored, Session.class);
    assertHolds(Json.parseObject(Json.bytes(session)), Json.parseObject(stored));
    assertThat(SessionView.of(session, null).usage()).isEqualTo(new Usage("m", 3, 2, 1, 4, 0.5));

    Verdict verdict =
        Fold.apply(
            session,
            new Entry(
                9,
                end(
                    "p2",
                    TurnCompleted.succeeded("").withUsage(new Usage("m", 1, 0, 0, 0, 0.25)),
                    1)));
    assertThat(Prices.NONE.total(((Verdict.Accepted) verdict).next().ledger()).costUsd())
        .isEqualTo(0.75);
  }

  private static void assertHolds(JsonNode now, JsonNode old) {
    if (old.isValueNode()) {
      assertThat(now).isEqualTo(old);
    } else if (old.isArray()) {
      IntStream.range(0, old.size()).forEach(i -> assertHolds(now.path(i), old.path(i)));
    } else {
      old.properties().forEach(field -> assertHolds(now.path(field.getKey()), field.getValue()));
    }
  }

  @Test
  void sharesAreBoundedOutlastAStopAndTheWiderOfTwoCounts() {
    Log log =
        aSession()
            .then(event(new SessionShared("*", Access.VIEW, "ann")))
            .then(event(new SessionParked(null, "ann", "bob")));
    assertThat(Stream.of("ann", "bob", "eve").map(log.session()::accessOf))
        .containsExactly(Access.CONTROL, Access.CONTROL, Access.VIEW);
    for (int user = 2; user < Session.MAX_SHARES; user++) {
      log.then(event(new SessionShared("u" + user, Access.VIEW, "ann")));
    }
    assertThat(log.append(event(new SessionShared("eve", Access.VIEW, "ann"))))
        .isEqualTo(rejected(Rejection.TOO_MANY_SHARES));
    assertThat(log.append(event(new SessionParked(null, "ann", "eve"))))
        .isEqualTo(rejected(Rejection.TOO_MANY_SHARES));

    log.then(stop())
        .then(event(new SessionStopped("requested")))
        .then(event(new SessionShared("*", Access.NONE, "ann")));
    assertThat(log.session().accessOf("eve")).isEqualTo(Access.NONE);
  }
}
