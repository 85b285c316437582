package dev.drover.gateway.control;

import static dev.drover.gateway.control.DeciderTest.worker;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.log.CapturedLog;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.loop.Faults;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.members.WorkerReport.HeldSession.Network;
import io.vertx.core.Context;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real controller on the real log. The test plays the workers, and moves the clock. */
class ControllerTest {
  private static final Duration IDLE = IdleTimeouts.DEFAULT.idle();
  private static final Member GATEWAY = gateway("g1");
  private static final Member W1 = worker("w1", 1, Presence.LIVE);

  private final List<InboxMessage> inbox = new CopyOnWriteArrayList<>();
  private final List<WorkerRequest.Task> tasks = new CopyOnWriteArrayList<>();
  private GatewayRig rig;
  private Controller controller;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    Context context = rig.loop.context();
    WorkerMessenger messenger =
        new WorkerMessenger(
            context,
            (worker, key, value) -> {
              if (WorkerRequest.isKey(key)) {
                tasks.add(Json.read(value, WorkerRequest.class).task());
              } else {
                inbox.add(Json.read(value, InboxMessage.class));
              }
              return CompletableFuture.completedFuture(0);
            },
            WorkerMessenger.PATIENCE);
    controller =
        new Controller(
            "g1", context, rig.log, messenger, () -> TestRules.DEFAULT, rig.clock, rig.faults);
    rig.loop.run(() -> rig.log.listen(controller));
    fleetIs(GATEWAY, W1);
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aPromptPlacesItsSessionAndStartsOnlyOnceTheWorkerHasAnswered() {
    SessionId id = prompted("s_1", "");
    assertThat(types(id)).endsWith("session.assigned");
    assertThat(orders()).containsExactly("1 Open", "2 Confirm");
    assertThat(rig.loop.get(() -> controller.loadOf("w1"))).isEqualTo(1);

    fromWorker(id, new SessionConfirmed());
    assertThat(types(id)).endsWith("session.confirmed", "turn.started");
    assertThat(orders()).containsExactly("1 Open", "2 Confirm", "3 Run");
  }

  @Test
  void aSessionWaitsForAFreeSlotAndTakesThatOfAnIdleOne() {
    SessionId idle = running("s_idle", "");
    running("s_busy", "");
    SessionId late = prompted("s_late", "");
    after(Duration.ofMinutes(1));
    assertThat(rig.session(late).lease()).isNull();

    fromWorker(idle, TurnCompleted.succeeded(""));
    after(Duration.ofSeconds(3));
    assertThat(types(idle)).endsWith("session.released");
    assertThat(types(late)).endsWith("session.assigned");
  }

  @Test
  void anOrderIsSentAgainUntilAHeartbeatShowsThatItWasTaken() {
    SessionId id = prompted("s_1", "");
    inbox.clear();
    after(Duration.ofSeconds(2));
    assertThat(orders()).isEmpty();
    after(Duration.ofSeconds(1));
    assertThat(orders()).containsExactly("1 Open", "2 Confirm");

    fleetIs(GATEWAY, holding(id));
    after(Duration.ofSeconds(3));
    assertThat(orders()).containsExactly("1 Open", "2 Confirm", "2 Confirm");
  }

  @Test
  void thereIsWorkWhileATurnRunsAndAgainWhenAnIdleSessionIsToBeReleased() {
    assertThat(hasWorkWithin(IDLE)).isFalse();
    SessionId id = running("s_1", "");
    assertThat(hasWorkWithin(Duration.ZERO)).isTrue();

    fromWorker(id, TurnCompleted.succeeded(""));

    assertThat(hasWorkWithin(IDLE.minusSeconds(1))).isFalse();
    assertThat(hasWorkWithin(IDLE.plusSeconds(1))).isTrue();
    after(IDLE.plusSeconds(1));
    assertThat(types(id)).endsWith("session.released");
    assertThat(hasWorkWithin(IDLE)).isFalse();
  }

  @Test
  void aSessionThatWaitsForAWorkerIsWork() {
    fleetIs(GATEWAY);
    prompted("s_1", "");

    assertThat(hasWorkWithin(Duration.ZERO)).isTrue();
  }

  @Test
  void anApprovalIsDeniedAtItsDeadlineAndNotBefore() {
    SessionId id = running("s_1", "");
    askWithin(id, Duration.ofMinutes(5));

    after(Duration.ofMinutes(5).minusMillis(1));
    assertThat(rig.session(id).interactions()).hasSize(1);
    after(Duration.ofMillis(1));
    assertThat(last(id, InteractionResolved.class).by()).isEqualTo("deadline");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"budget\":{\"time\":\"1m\"} | budget_exceeded",
        "\"task\":{\"timeout\":\"1m\"} | timeout"
      })
  void aTurnIsInterruptedWhenItsTimeIsUp(String limit, String cause) {
    SessionId id = running("s_1", limit);

    after(Duration.ofSeconds(59));
    assertThat(types(id)).endsWith("turn.started");
    after(Duration.ofSeconds(1));
    assertThat(last(id, ControlRequested.class).cause().code()).isEqualTo(cause);
    assertThat(orders()).endsWith("4 Interrupt");
  }

  @Test
  void anAgentWithNothingToDoIsReleasedAfterTheIdleTimeout() {
    SessionId id = running("s_1", "");
    fromWorker(id, TurnCompleted.succeeded(""));

    after(IDLE);
    assertThat(rig.session(id).lease()).isNotNull();
    after(Duration.ofMillis(1));
    assertThat(last(id, SessionReleased.class).reason()).isEqualTo("idle");
    assertThat(inbox).last().extracting(InboxMessage::body).isEqualTo(new InboxMessage.Revoke());
  }

  @Test
  void aDeadWorkersTurnIsLostItsQueueMovesAndItIsRevokedIfItComesBack() {
    SessionId id = running("s_1", "");
    rig.append(id, GatewayRig.prompt("p_2"));

    Member w2 = worker("w2", 2, Presence.LIVE);
    fleetIs(GATEWAY, worker("w1", 1, Presence.LOST), w2);
    assertThat(last(id, TurnCompleted.class).status()).isEqualTo(TurnStatus.LOST);
    assertThat(rig.session(id).lease().worker()).isEqualTo(w2.incarnation());

    inbox.clear();
    fleetIs(GATEWAY, w2, holding(id));
    assertThat(inbox)
        .containsExactly(
            new InboxMessage(InboxMessage.FORMAT, 1, id, 1, new InboxMessage.Revoke()));
  }

  @Test
  void aWorkerInDoubtIsToldThatItOwnsASessionOnlyWhileItDoes() {
    SessionId id = running("s_1", "");
    inbox.clear();
    fleetIs(GATEWAY, serving(id, Network.SERVED, Presence.LIVE));
    assertThat(inbox).isEmpty();
    fleetIs(GATEWAY, serving(id, Network.IN_DOUBT, Presence.LIVE));
    assertThat(inbox)
        .singleElement()
        .extracting(InboxMessage::body)
        .isInstanceOf(InboxMessage.StillOwned.class);

    fleetIs(GATEWAY, worker("w1", 1, Presence.LOST));
    inbox.clear();
    fleetIs(GATEWAY, serving(id, Network.IN_DOUBT, Presence.LIVE));
    assertThat(inbox).extracting(InboxMessage::body).containsOnly(new InboxMessage.Revoke());
  }

  @ParameterizedTest
  @CsvSource({"LEAVING", "LOST"})
  void aReleasedSessionMovesOnlyOnceItsWorkerHasStoppedServingItOrIsLost(Presence then) {
    SessionId id = running("s_1", "");
    Member w2 = worker("w2", 2, Presence.LIVE);
    fleetIs(GATEWAY, w2, serving(id, Network.SERVED, Presence.LEAVING));
    fromWorker(id, TurnCompleted.succeeded(""));
    rig.append(id, GatewayRig.prompt("p_2"));
    after(Controller.TICK);
    assertThat(rig.session(id).lease()).isNull();

    fleetIs(
        GATEWAY,
        w2,
        then == Presence.LOST ? serving(id, Network.SERVED, then) : worker("w1", 1, then));
    after(Controller.TICK);
    assertThat(rig.session(id).lease().worker()).isEqualTo(w2.incarnation());
  }

  @Test
  void anotherGatewaysSessionIsLeftAloneUntilThatGatewayIsGone() {
    fleetIs(gateway("g2"), W1);
    SessionId id = prompted("s_1", "");
    after(Controller.TICK);
    assertThat(rig.log.attempts()).isEmpty();

    fleetIs(GATEWAY, W1);
    assertThat(types(id)).endsWith("session.assigned");
  }

  @Test
  void aFailedAppendIsLoggedOnceAndTriedAgainAtEachTick() {
    rig.log.failAppends(ErrorCode.OUTCOME_UNKNOWN.exception("Kafka is away."));
    SessionId id;
    try (CapturedLog logged = new CapturedLog()) {
      id = prompted("s_1", "");
      after(Controller.TICK);
      after(Controller.TICK);
      assertThat(logged.linesWith("Kafka is away.")).singleElement().asString().contains("s_1");
    }
    assertThat(rig.log.attempts()).hasSize(3);
    assertThat(rig.faults.problem()).isEmpty();

    rig.log.failAppends(null);
    after(Controller.TICK);
    assertThat(types(id)).endsWith("session.assigned");
  }

  @Test
  void aStepIsNotRepeatedWhileItsAppendHangs() {
    SessionId id = running("s_1", "");
    askWithin(id, Duration.ofMinutes(1));
    rig.loop.run(rig.log::hold);

    after(Duration.ofMinutes(1));
    after(Controller.TICK);

    assertThat(rig.log.attempts()).extracting(Event::type).containsOnlyOnce("interaction.resolved");
  }

  @Test
  void aSessionThatThrowsStopsNoOthersDeadlineAndShowsAsAProblemUntilItIsOver() {
    SessionId bad = running("s_bad", "");
    SessionId good = running("s_good", "");
    askWithin(bad, Duration.ofMinutes(1));
    askWithin(good, Duration.ofMinutes(2));
    rig.log.throwOnAppendsOf(bad);

    after(Duration.ofMinutes(1));
    after(Duration.ofMinutes(1));
    assertThat(last(good, InteractionResolved.class).by()).isEqualTo("deadline");
    assertThat(rig.faults.problem().orElseThrow()).contains("Controller (1 session)");

    rig.log.throwOnAppendsOf(null);
    after(Faults.MEMORY);
    assertThat(last(bad, InteractionResolved.class).by()).isEqualTo("deadline");
    assertThat(rig.faults.problem()).isEmpty();
  }

  @Test
  void aStoppedSessionsWorktreeIsUnlinkedAtOnceAndAgainIfAWorkerStillHasIt() {
    SessionId id =
        rig.create(
            "s_1", "\"agent\":\"bot\",\"workspace\":{\"kind\":\"worktree\",\"path\":\"/code\"}");
    List<WorkerReport.StoredWorkspace> linked =
        List.of(new WorkerReport.StoredWorkspace(id, null, true));
    Member holder =
        new Member(
            Role.WORKER,
            W1.incarnation(),
            Presence.LIVE,
            Json.with(W1.report(), "leftovers", linked),
            null,
            Set.of(Format.UNLINK_1));
    fleetIs(GATEWAY, worker("released", 1, Presence.LIVE), holder);
    assertThat(tasks).isEmpty();

    rig.append(id, new ControlRequested(ControlRequested.Action.STOP, "user", null));
    rig.settle();
    assertThat(tasks).containsExactly(new WorkerRequest.Unlink(id));

    fleetIs(GATEWAY, holder);
    assertThat(tasks).hasSize(2).containsOnly(new WorkerRequest.Unlink(id));
  }

  private SessionId prompted(String name, String settings) {
    SessionId id =
        rig.create(name, "\"agent\":\"bot\"" + (settings.isEmpty() ? "" : ",") + settings);
    rig.append(id, GatewayRig.prompt("p_1"));
    rig.settle();
    return id;
  }

  private SessionId running(String name, String settings) {
    SessionId id = prompted(name, settings);
    fromWorker(id, new SessionConfirmed());
    return id;
  }

  /** The event also acknowledges every order so far. */
  private void fromWorker(SessionId id, Payload data) {
    Session session = rig.session(id);
    rig.append(
        rig.event(id, data)
            .inEpoch(session.epoch())
            .acking(session.lease().issued())
            .inTurn(session.turn() == null ? null : session.turn().id()));
    rig.settle();
  }

  private void askWithin(SessionId id, Duration time) {
    fromWorker(
        id,
        Json.with(
            InteractionRequested.permission("i1", "rm", null, null),
            "expiresAt",
            rig.clock.instant().plus(time)));
  }

  private boolean hasWorkWithin(Duration time) {
    rig.settle();
    return rig.loop.get(() -> controller.hasWorkBefore(rig.clock.instant().plus(time)));
  }

  private void after(Duration time) {
    rig.clock.advance(time);
    rig.loop.run(controller::tick);
    rig.settle();
  }

  /** The heartbeat is the last member's. */
  private void fleetIs(Member... members) {
    rig.loop.run(
        () ->
            controller.onHeartbeat(members[members.length - 1], new Fleet(List.of(members), 100)));
    rig.settle();
  }

  private List<String> types(SessionId id) {
    return rig.events(id).stream().map(Event::type).toList();
  }

  private <T> T last(SessionId id, Class<T> type) {
    return rig.events(id).stream()
        .map(Event::data)
        .filter(type::isInstance)
        .map(type::cast)
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  private List<String> orders() {
    return inbox.stream()
        .map(InboxMessage::body)
        .filter(InboxMessage.TakeOrder.class::isInstance)
        .map(body -> ((InboxMessage.TakeOrder) body).order())
        .map(order -> order.number() + " " + order.task().getClass().getSimpleName())
        .toList();
  }

  /** The first worker, which reports that it has taken the first order of the first epoch. */
  private static Member holding(SessionId id) {
    WorkerReport report =
        Json.with(W1.report(), "sessions", List.of(new WorkerReport.HeldSession(id, 1, 1, false)));
    return new Member(Role.WORKER, W1.incarnation(), Presence.LIVE, report);
  }

  private static Member serving(SessionId id, Network network, Presence presence) {
    WorkerReport.HeldSession held =
        new WorkerReport.HeldSession(id, 1, 3, false).withNetwork(network);
    return new Member(
        Role.WORKER, W1.incarnation(), presence, Json.with(W1.report(), "sessions", List.of(held)));
  }

  private static Member gateway(String id) {
    return new Member(
        Role.GATEWAY,
        new Incarnation(id, 1),
        Presence.LIVE,
        WorkerReport.of(Map.of(), 0, List.of()));
  }
}
