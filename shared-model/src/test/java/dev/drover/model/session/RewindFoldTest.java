package dev.drover.model.session;

import static dev.drover.model.session.Log.aSession;
import static dev.drover.model.session.Log.event;
import static dev.drover.model.session.Log.inTurn;
import static dev.drover.model.session.Log.prompt;
import static dev.drover.model.session.Log.rejected;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.RewindStarted;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.RewoundMemory;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** How a rewind folds, and what calls one off. */
class RewindFoldTest {
  private static final Event START = event(new RewindStarted(1, "ann"));

  private static Log afterATurn() {
    return aSession()
        .assignedTo("w1")
        .running("p1")
        .then(event(new ConversationUpdated("own")).inEpoch(1))
        .then(inTurn("p1", new CheckpointSaved(new CheckpointId(1, 1), 1)).inEpoch(1))
        .then(inTurn("p1", TurnCompleted.succeeded("")).inEpoch(1));
  }

  private static Event finish(int number, RewindScope what, RewoundMemory... memories) {
    return event(
        new SessionRewound(
            number,
            "ann",
            what,
            new PromptId("p1"),
            null,
            Rewinds.checkpointAfter(1, number),
            Rewinds.checkpointBefore(1, number),
            List.of(),
            List.of(memories)));
  }

  @Test
  void noneStartsWhileATurnRunsOrWaits() {
    assertThat(afterATurn().running("p2").append(START))
        .isEqualTo(rejected(Rejection.WORK_OUTSTANDING));
    assertThat(afterATurn().then(prompt("p2")).append(START))
        .isEqualTo(rejected(Rejection.WORK_OUTSTANDING));
  }

  @Test
  void itWaitsForTheReleaseAndItsAgentTakesNoMoreTurns() {
    Log log = afterATurn().then(START);
    assertThat(log.append(finish(1, RewindScope.BOTH))).isEqualTo(rejected(Rejection.OVERTAKEN));
    assertThat(log.then(prompt("p2")).append(inTurn("p2", new TurnStarted()).inEpoch(1)))
        .isEqualTo(rejected(Rejection.RECALLED));
  }

  @Test
  void whateverMayHaveChangedTheSessionCallsItOff() {
    Map<String, UnaryOperator<Log>> uses =
        Map.of(
            "a prompt", log -> log.then(prompt("p2")),
            "an epoch", log -> log.assignedTo("w2").released(),
            "an edit",
                log ->
                    log.then(event(new SessionParked(null, "ann", null)))
                        .then(event(new WorkspaceEdited("a", null, "ann"))),
            "another rewind", log -> log.then(event(new RewindStarted(2, "bob"))),
            "its own end", log -> log.then(finish(1, RewindScope.BOTH)));
    uses.forEach(
        (name, use) ->
            assertThat(
                    use.apply(afterATurn().then(START).released())
                        .append(finish(1, RewindScope.BOTH)))
                .as(name)
                .isEqualTo(rejected(Rejection.OVERTAKEN)));
  }

  @Test
  void twoRewindsNeverShareTheirCheckpoints() {
    assertThat(afterATurn().then(START).append(START)).isEqualTo(rejected(Rejection.OVERTAKEN));
  }

  @Test
  void theNextEpochOpensWithItsCheckpointAndItsMemories() {
    RewoundMemory other = new RewoundMemory("other", "theirs", false, 4);
    Log log =
        afterATurn()
            .then(START)
            .released()
            .then(finish(1, RewindScope.BOTH, other))
            .assignedTo("w1");

    Order.Open open = (Order.Open) log.session().lease().orders().get(0).task();
    assertThat(open.checkpoint())
        .isEqualTo(Rewinds.checkpointAfter(1, 1))
        .isLessThan(new CheckpointId(2, 1));
    assertThat(open.conversation()).isNull();
    assertThat(open.resting()).containsExactly(new Roster.Memory("other", "theirs", 4));
    assertThat(log.session().continuity().briefingDue()).isTrue();
    assertThat(log.session().news()).isEmpty();
  }

  @Test
  void anAgentThatKeepsItsMemoryIsToldOfTheFiles() {
    Session session =
        afterATurn().then(START).released().then(finish(1, RewindScope.FILES)).session();
    assertThat(session.conversation()).isEqualTo("own");
    assertThat(session.news())
        .map(News::text)
        .singleElement()
        .asString()
        .startsWith("ann has put the workspace's files back");
  }
}
