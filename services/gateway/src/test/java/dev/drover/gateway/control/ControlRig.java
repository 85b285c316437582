package dev.drover.gateway.control;

import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Recovery;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Session;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.inbox.InboxMessage;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The real controller on the real log, with the limits' waits of two gateways that each own half of
 * the sessions. The test plays the agents of one worker, and moves the clock.
 */
final class ControlRig implements AutoCloseable {
  final GatewayRig gateway;
  final SettingsLog settings = new SettingsLog(new MemoryTopic());

  private final List<InboxMessage> inbox = new CopyOnWriteArrayList<>();
  private final Controller controller;
  private WorkerReport.WorkerSetup setup = WorkerReport.WorkerSetup.BARE;
  private final List<LimitWaits> waits = new ArrayList<>();

  ControlRig(Path directory) {
    gateway = new GatewayRig(directory);
    Context context = gateway.loop.context();
    WorkerMessenger messenger =
        new WorkerMessenger(
            context,
            (worker, key, value) -> {
              inbox.add(Json.read(value, InboxMessage.class));
              return CompletableFuture.completedFuture(0);
            },
            WorkerMessenger.PATIENCE);
    controller =
        new Controller(
            "g1",
            context,
            gateway.log,
            messenger,
            () -> TestRules.of(IdleTimeouts.DEFAULT, settings.current()),
            gateway.clock,
            gateway.faults);
    for (int half : List.of(0, 1)) {
      waits.add(
          new LimitWaits(
              context,
              gateway.log,
              settings,
              id -> Math.floorMod(id.hashCode(), 2) == half,
              gateway.clock,
              gateway.faults));
    }
    gateway.loop.run(
        () -> {
          gateway.log.listen(controller);
          waits.forEach(gateway.log::listen);
        });
    fleetKnows(Set.of(Format.values()));
  }

  void workerHas(WorkerReport.WorkerSetup other) {
    setup = other;
    fleetKnows(Set.of(Format.values()));
  }

  void fleetKnows(Set<Format> formats) {
    List<WorkerReport.AgentOffer> agents =
        Stream.of("mock", "second", "third")
            .map(
                id ->
                    new WorkerReport.AgentOffer(
                        id,
                        id,
                        "x",
                        List.of(),
                        List.of(),
                        null,
                        AgentAbout.PLAIN,
                        WorkerReport.Cli.NONE))
            .toList();
    WorkerReport report = Records.with(WorkerReport.of(Map.of(), 100, agents), "setup", setup);
    Member self =
        new Member(
            Role.GATEWAY, new Incarnation("g1", 0), Member.Presence.LIVE, report, null, formats);
    Member worker =
        new Member(
            Role.WORKER, new Incarnation("w1", 1), Member.Presence.LIVE, report, null, formats);
    gateway.loop.run(() -> controller.onHeartbeat(self, new Fleet(List.of(self, worker), 10)));
  }

  Instant now() {
    return gateway.clock.instant();
  }

  /** A session whose prompt {@code p1} runs. The members of its settings have single quotes. */
  SessionId start(String name, String members) {
    SessionId id = gateway.create(name, members.replace('\'', '"'));
    send(id, GatewayRig.prompt("p1"));
    return id;
  }

  void send(SessionId id, Payload request) {
    send(id, request, null);
  }

  void send(SessionId id, Payload request, PromptId turn) {
    gateway.append(gateway.event(id, request).inTurn(turn));
    settle();
  }

  /** Changes one of the session's settings. */
  void update(SessionId id, String field, Object value) {
    Session session = session(id);
    send(
        id,
        new SessionUpdated(
            Json.with(session.settings(), field, value), session.revision() + 1, "ann"));
  }

  void fromAgent(SessionId id, Payload... facts) {
    for (Payload fact : facts) {
      Session session = session(id);
      gateway.append(
          gateway
              .event(id, fact)
              .inEpoch(session.epoch())
              .inTurn(session.turn() == null ? null : session.turn().id()));
    }
    settle();
  }

  /** Ends the running turn as a worker does. With no {@code reset}, the provider names no time. */
  void fail(SessionId id, Failure.Kind kind, Duration reset) {
    Failure error = new Failure("api_error", "No.", kind, reset == null ? null : now().plus(reset));
    Recovery left = last(id, Order.Run.class).recovery();
    TurnCompleted end = TurnCompleted.failed(error);
    fromAgent(
        id,
        left != null && left.covers(error, now())
            ? end.continuing("key of " + session(id).workingAgent())
            : end);
  }

  /** Lets the time pass, and then enough ticks for a claim and what follows from it. */
  void after(Duration time) {
    gateway.clock.advance(time);
    for (int tick = 0; tick < 2; tick++) {
      gateway.loop.run(
          () -> {
            controller.tick();
            waits.forEach(LimitWaits::tick);
          });
      settle();
    }
  }

  boolean hasWorkWithin(Duration time) {
    return gateway.loop.get(
        () ->
            controller.hasWorkBefore(now().plus(time))
                || waits.get(0).hasWorkBefore(now().plus(time)));
  }

  Session session(SessionId id) {
    return gateway.session(id);
  }

  SessionView view(SessionId id) {
    return SessionView.of(session(id), null);
  }

  <T> List<T> all(SessionId id, Class<T> type) {
    return gateway.events(id).stream()
        .map(Event::data)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  <T extends Order.Task> T last(SessionId id, Class<T> type) {
    return inbox.stream()
        .filter(
            message ->
                message.session().equals(id) && message.body() instanceof InboxMessage.TakeOrder)
        .map(message -> ((InboxMessage.TakeOrder) message.body()).order().task())
        .filter(type::isInstance)
        .map(type::cast)
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  @Override
  public void close() {
    gateway.close();
  }

  /** The worker confirms whatever it is asked to. */
  private void settle() {
    List<Session> unconfirmed;
    do {
      gateway.settle();
      unconfirmed =
          gateway.loop.get(
              () ->
                  gateway.log.active().values().stream()
                      .filter(session -> session.lease() != null && !session.lease().confirmed())
                      .toList());
      unconfirmed.forEach(
          session ->
              gateway.loop.await(
                  () ->
                      gateway.log.appendAsAnother(
                          gateway
                              .event(session.id(), new SessionConfirmed())
                              .inEpoch(session.epoch()))));
    } while (!unconfirmed.isEmpty());
  }
}
