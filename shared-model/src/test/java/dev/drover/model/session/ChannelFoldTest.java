package dev.drover.model.session;

import static dev.drover.model.session.Log.aLineSession;
import static dev.drover.model.session.Log.aSession;
import static dev.drover.model.session.Log.event;
import static dev.drover.model.session.Log.inTurn;
import static dev.drover.model.session.Log.rejected;
import static dev.drover.model.session.Log.stop;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.CheckpointId;
import dev.drover.model.Incarnation;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelClosing;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.json.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How commands, terminals and ports fold. */
class ChannelFoldTest {
  private static final Event PARK = event(new SessionParked(null, "ann", null));

  @Test
  void aChannelWakesItsSessionEvenIfParkedAndIsOrderedOnce() {
    Log log = aSession().then(PARK).then(opened("c1", "make"));
    assertThat(log.session().needsWorker()).isTrue();

    log.assignedTo("w1");
    assertThat(orders(log, Order.StartChannel.class)).hasSize(1);
    assertThat(log.append(event(new SessionReleased("idle")).inEpoch(1)))
        .isEqualTo(rejected(Rejection.WORK_OUTSTANDING));

    log.then(closed("c1", false).inEpoch(1)).released().assignedTo("w2");
    assertThat(orders(log, Order.StartChannel.class)).isEmpty();
  }

  @Test
  void aParkedLineAgentIsNotStartedForAChannel() {
    assertThat(aLineSession().then(opened("c1", "ls")).then(PARK).session().needsWorker())
        .isFalse();
  }

  @Test
  void aWriterThatSawNoOwnerCannotCloseWhatAnOwnerHasStarted() {
    Log log = aSession().then(opened("c1", "make")).assignedTo("w1");

    assertThat(log.append(closed("c1", true))).isEqualTo(rejected(Rejection.STALE_EPOCH));
  }

  @Test
  void theNextTurnIsToldOnceOfWhatMayHaveChanged() {
    Log log = aSession().assignedTo("w1");
    log.then(opened("c1", "git status")).then(closed("c1", true).inEpoch(1));
    log.then(opened("c2", "rm old")).then(closed("c2", false).inEpoch(1));
    log.released().assignedTo("w2").then(opened("c3", null)).running("p1");
    log.then(closed("c3", true).inEpoch(2));
    log.then(inTurn("p1", TurnCompleted.succeeded("")).inEpoch(2)).running("p2");

    assertThat(orders(log, Order.Tell.class))
        .containsExactly(
            new Order.Tell(
                List.of(
                    "ann ran a command in the workspace, which may have changed files: rm old",
                    "ann has a terminal open in the workspace, and may change files.")));
  }

  @Test
  void newsIsRepeatedIfItsTurnNeverReachedTheModel() {
    Log log = aSession().assignedTo("w1").then(opened("c1", "rm old"));
    log.then(closed("c1", false).inEpoch(1)).running("p1");
    log.then(inTurn("p1", TurnCompleted.failed("setup_failed", "")).inEpoch(1));
    log.released().assignedTo("w1").running("p2");

    assertThat(orders(log, Order.Tell.class)).hasSize(1);
  }

  @Test
  void workCountsAsUnsavedUntilACheckpointHasAllOfIt() {
    Event saved = event(new Payload.CheckpointSaved(new CheckpointId(1, 1), 5)).inEpoch(1);
    Log idle = aSession().assignedTo("w1").then(opened("c1", null)).then(saved);
    assertThat(idle.session().continuity().isSaved()).isTrue();

    idle.then(event(new ChannelClosed("c1", null, null, false, true)).inEpoch(1));
    Log working = aSession().assignedTo("w1").then(opened("c1", null)).running("p1").then(saved);
    Log lines = aLineSession().assignedTo("w1").then(opened("c1", null)).then(saved);

    assertThat(List.of(idle, working, lines)).allMatch(log -> log.session().continuity().unsaved());
  }

  @Test
  void aSessionTakesSixteenChannelsAndNoneOnceItStops() {
    Log log = aSession();
    IntStream.range(0, 16).forEach(number -> log.then(opened("c" + number, "ls")));

    assertThat(log.append(opened("more", "ls"))).isEqualTo(rejected(Rejection.TOO_MANY_CHANNELS));
    assertThat(aSession().then(stop()).append(opened("c1", "ls")))
        .isEqualTo(rejected(Rejection.SESSION_STOPPED));
  }

  @Test
  void aSnapshotKeepsChannelsAndTheirOrders() {
    Session session =
        aSession()
            .assignedTo("w1")
            .then(opened("c1", null))
            .then(event(new ChannelClosing("c1", new Failure("cancelled", "Left."))))
            .session();

    assertThat(Json.read(Json.bytes(session), Session.class)).isEqualTo(session);
    assertThat(session.needsThirdFold()).isTrue();
  }

  private static Event opened(String id, String command) {
    ChannelKind kind = command == null ? ChannelKind.TERMINAL : ChannelKind.EXEC;
    return event(
        new ChannelOpened(
            id, kind, "ann", command, null, null, null, false, new Incarnation("g1", 1)));
  }

  private static Event closed(String id, boolean unchanged) {
    return event(new ChannelClosed(id, 0, null, unchanged, false));
  }

  private static <T> List<T> orders(Log log, Class<T> type) {
    return log.session().lease().orders().stream()
        .map(Order::task)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }
}
