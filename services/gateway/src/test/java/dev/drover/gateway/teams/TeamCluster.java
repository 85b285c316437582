package dev.drover.gateway.teams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.control.ClusterRules;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.ledger.Ledger;
import dev.drover.gateway.ledger.LedgerKeeper;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.policy.PolicyEnforcer;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.TeamView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.BudgetUse;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.config.Limits;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Two gateways with no broker. They share the log and the topics, and each has its own settings,
 * ledger, controller and policy enforcer. The test plays the agents of one worker, and moves the
 * clock.
 */
final class TeamCluster implements AutoCloseable {
  static final Caller ADMIN = Caller.ROOT;
  static final Caller ANN = SessionRig.ANN;
  static final Caller BOB = new Caller("bob", UserRole.MEMBER, null, null);

  /** The model {@code priced} costs a dollar for 1,000 tokens. */
  private static final Prices PRICES =
      new Prices(Map.of("priced", new Prices.Price(1000, 1000, 1000, 1000)));

  private static final WorkerReport WORKER =
      Records.with(
          WorkerReport.of(
              Map.of(),
              100,
              List.of(
                  SessionRig.agent("first", AgentFeature.values()),
                  SessionRig.agent("second", AgentFeature.values()),
                  SessionRig.agent("unlisted", AgentFeature.values()),
                  SessionRig.agent("unasking", AgentFeature.TURNS, AgentFeature.USAGE),
                  SessionRig.agent("uncounted", AgentFeature.TURNS, AgentFeature.APPROVALS),
                  SessionRig.agent("lines"))),
          "setup",
          Records.with(WorkerReport.WorkerSetup.BARE, "sandboxes", List.of("host", "bubblewrap")));

  final GatewayRig rig;
  final MemoryTopic ledgerTopic = new MemoryTopic();
  final List<Node> gateways = new CopyOnWriteArrayList<>();

  private final MemoryTopic settingsTopic = new MemoryTopic();
  private final Limits limits;

  /** One gateway. */
  final class Node {
    final SessionRig api;
    private final Runnable tick;

    private Node(int number) {
      Context context = rig.loop.context();
      SettingsLog settings = new SettingsLog(settingsTopic);
      Ledger ledger = new Ledger(PRICES);
      Predicate<SessionId> isOwned = id -> Math.floorMod(id.hashCode(), 2) == number;
      LedgerKeeper keeper =
          new LedgerKeeper(
              context, ledgerTopic, ledger, rig.log, settings, isOwned, rig.clock, rig.faults);
      // Each takes itself for the only gateway, so both control every session.
      Member self = member(Role.GATEWAY, "g" + number);
      Fleet fleet = new Fleet(List.of(self, member(Role.WORKER, "w1")), 10);
      Controller controller =
          new Controller(
              self.id(),
              context,
              rig.log,
              new WorkerMessenger(
                  context,
                  (worker, key, value) -> CompletableFuture.completedFuture(0),
                  WorkerMessenger.PATIENCE),
              () -> new ClusterRules(IdleTimeouts.DEFAULT, PRICES, settings.current(), ledger),
              rig.clock,
              rig.faults);
      PolicyEnforcer enforcer =
          new PolicyEnforcer(context, rig.log, settings, isOwned, rig.clock, rig.faults);
      api = new SessionRig(rig, limits, () -> fleet, settings, keeper);
      tick =
          () -> {
            keeper.tick();
            controller.tick();
            enforcer.tick();
          };
      rig.loop.run(
          () -> {
            rig.log.listen(
                change -> {
                  if (gateways.contains(this)) {
                    List.of(keeper, controller, enforcer).forEach(part -> part.onChange(change));
                  }
                });
            controller.onHeartbeat(self, fleet);
          });
    }
  }

  TeamCluster(Path directory) {
    rig = new GatewayRig(directory);
    limits = SessionRig.limitsOf(directory, "{}");
    startGateways();
  }

  SessionRig gateway(int number) {
    return gateways.get(number).api;
  }

  /** They keep nothing but what the log and the topics hold. */
  void killGateways() {
    gateways.clear();
  }

  void startGateways() {
    gateways.addAll(List.of(new Node(0), new Node(1)));
  }

  /** The JSON has single quotes. */
  void saveTeam(String json) {
    gateway(0).run(ADMIN, "saveTeam", "%s", json);
    gateway(1).run(ADMIN, "teams", "{}");
    tick();
  }

  SessionId create(Caller caller, String json) {
    SessionId id = new SessionId(gateway(0).run(caller, "create", "%s", json).path("id").asText());
    settle();
    return id;
  }

  /** A session of that user whose first turn runs. */
  SessionId start(Caller caller) {
    SessionId id = create(caller, "{'agent':'first','prompt':'Work.'}");
    assertThat(session(id).turn()).isNotNull();
    return id;
  }

  /** The running turn reports this many tokens so far. */
  void use(SessionId id, long tokens) {
    fromAgent(id, new UsageUpdated(new Usage(null, tokens, 0, 0, 0, null)));
  }

  void finish(SessionId id, long tokens) {
    finish(id, TurnStatus.SUCCEEDED, new Usage(null, tokens, 0, 0, 0, null));
  }

  void finish(SessionId id, TurnStatus status, Usage usage) {
    fromAgent(id, new TurnCompleted(status, "Done.", null, usage));
  }

  void fromAgent(SessionId id, Payload fact) {
    Session session = session(id);
    rig.append(
        rig.event(id, fact)
            .inEpoch(session.epoch())
            .inTurn(session.turn() == null ? null : session.turn().id()));
    settle();
  }

  void moveClockTo(String time) {
    tick();
    rig.clock.advance(Duration.between(rig.clock.instant(), Instant.parse(time)));
    tick();
  }

  void tick() {
    rig.loop.run(() -> gateways.forEach(node -> node.tick.run()));
    settle();
  }

  /** What each gateway says of a team's own budget, on which they must agree. */
  BudgetUse spent(String team) {
    List<BudgetUse> uses =
        gateways.stream()
            .map(
                node ->
                    Json.convert(node.api.run(ADMIN, "team", "{'team':'%s'}", team), TeamView.class)
                        .spending()
                        .get(0))
            .toList();
    assertThat(uses.get(1)).isEqualTo(uses.get(0));
    return uses.get(0);
  }

  Session session(SessionId id) {
    return rig.session(id);
  }

  <T> List<T> all(SessionId id, Class<T> type) {
    return rig.events(id).stream()
        .map(Event::data)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  /** The codes with which the controller has cut turns, or ended prompts that had not run. */
  List<String> endings(SessionId id) {
    return rig.events(id).stream()
        .map(Event::data)
        .flatMap(
            data ->
                Stream.ofNullable(
                    data instanceof ControlRequested control
                        ? control.cause()
                        : data instanceof TurnCompleted end ? end.error() : null))
        .map(Failure::code)
        .distinct()
        .toList();
  }

  /** The worker confirms whatever it is asked to. */
  void settle() {
    List<Session> unconfirmed;
    do {
      rig.settle();
      unconfirmed =
          rig.loop.get(
              () ->
                  rig.log.active().values().stream()
                      .filter(session -> session.lease() != null && !session.lease().confirmed())
                      .toList());
      unconfirmed.forEach(
          session ->
              rig.loop.await(
                  () ->
                      rig.log.appendAsAnother(
                          rig.event(session.id(), new SessionConfirmed())
                              .inEpoch(session.epoch()))));
    } while (!unconfirmed.isEmpty());
  }

  @Override
  public void close() {
    Optional<String> fault = rig.faults.problem();
    rig.close();
    assertThat(fault).isEmpty();
  }

  private static Member member(Role role, String id) {
    return new Member(
        role, new Incarnation(id, 1), Member.Presence.LIVE, WORKER, null, Set.of(Format.values()));
  }
}
