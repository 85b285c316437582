package dev.drover.gateway.pullrequests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.control.ClusterRules;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Comment;
import dev.drover.gateway.forge.FakeForge;
import dev.drover.gateway.forge.Forge;
import dev.drover.gateway.forge.OwnText;
import dev.drover.gateway.forge.PullRequest;
import dev.drover.gateway.forge.Subject;
import dev.drover.gateway.ledger.Ledger;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.loop.Poller;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.Publication;
import dev.drover.model.api.PullRequestOptions;
import dev.drover.model.api.PullRequestView;
import dev.drover.model.event.Cause;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionConfirmed;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.config.IdleTimeouts;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Two gateways with no broker, which both follow every pull request. The log, its controller and
 * the admission of prompts are real. The test plays the agent and the people, and moves the clock.
 */
final class PullRequestCluster implements AutoCloseable {
  static final Duration INTERVAL = Duration.ofSeconds(30);
  static final String BRANCH = "fix";
  static final Subject FIRST = Subject.pullRequest(1);
  static final String CLONE =
      "'workspace':{'kind':'clone','url':'https://forge.test/acme/shop.git'}";

  private static final Prices PRICES =
      new Prices(Map.of("priced", new Prices.Price(1000, 1000, 1000, 1000)));
  private static final Set<String> EFFECTS =
      Set.of("write", "open", "update", "comment", "delete", "merge", "push");

  final GatewayRig rig;
  final SessionRig api;
  final FakeForge forge = new FakeForge();
  final FakeBranches branches = new FakeBranches(forge);
  final Account rita = forge.writer("rita");
  final MemoryTopic topic = new MemoryTopic();
  final SettingsLog settings = new SettingsLog(new MemoryTopic());
  final List<Node> gateways = new CopyOnWriteArrayList<>();

  /** Counts each moment before and after an effect. At 0 the gateway that is there dies. */
  final AtomicInteger untilCrash = new AtomicInteger(-1);

  private final Controller controller;
  private int sessions;

  /** One gateway. Once it is dead, nothing that it asks for is done or answered. */
  final class Node {
    final PullRequestWiring wiring;
    volatile boolean isDead;

    private Node() {
      Forge mortalForge = mortal(Forge.class, forge);
      wiring =
          new PullRequestWiring(
              rig.loop.context(),
              reader -> mortal(CompactedLog.class, topic.open(reader)),
              new PullRequestWiring.Parts(
                  rig.log,
                  settings,
                  new RequestWriter(rig.log, () -> true, rig.clock),
                  api.commands,
                  null,
                  (url, owner, project, credential) -> Future.succeededFuture(mortalForge),
                  api.upgrades,
                  id -> true,
                  rig.blobs,
                  PRICES,
                  URI.create("https://drover.test/"),
                  INTERVAL),
              mortal(Branches.class, branches),
              (condition, limit) ->
                  new Poller(rig.loop.context().owner()).until(condition, Duration.ofMillis(200)),
              rig.clock,
              rig.faults);
      rig.loop.run(() -> rig.log.listen(wiring));
    }

    private <T> T mortal(Class<T> type, T real) {
      return type.cast(
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              (proxy, method, arguments) -> {
                boolean counts = EFFECTS.contains(method.getName());
                Object result;
                try {
                  result = dies(counts) ? null : method.invoke(real, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                }
                if (!dies(counts)) {
                  return result;
                }
                return method.getReturnType() == Future.class
                    ? Promise.promise().future()
                    : new CompletableFuture<>();
              }));
    }

    private boolean dies(boolean counts) {
      isDead = isDead || (counts && untilCrash.getAndDecrement() == 0);
      return isDead;
    }
  }

  PullRequestCluster(Path directory, int count) {
    rig = new GatewayRig(directory);
    Member self = member(Role.GATEWAY, "g1");
    Fleet fleet = new Fleet(List.of(self, member(Role.WORKER, "w1")), 10);
    api = new SessionRig(rig, SessionRig.limitsOf(directory, "{}"), () -> fleet, settings);
    controller =
        new Controller(
            self.id(),
            rig.loop.context(),
            rig.log,
            new WorkerMessenger(
                rig.loop.context(),
                (worker, key, value) -> CompletableFuture.completedFuture(0),
                WorkerMessenger.PATIENCE),
            () ->
                new ClusterRules(
                    IdleTimeouts.DEFAULT, PRICES, settings.current(), new Ledger(PRICES)),
            rig.clock,
            rig.faults);
    rig.loop.run(
        () -> {
          rig.log.listen(controller);
          controller.onHeartbeat(self, fleet);
        });
    IntStream.range(0, count).forEach(each -> gateways.add(new Node()));
  }

  /** A session of Ann's whose first turn has changed a file. The JSON has single quotes. */
  SessionId session(String members) {
    SessionId id = new SessionId("s" + ++sessions);
    rig.append(
        id,
        new SessionCreated(
            GatewayRig.settings(
                ("'agent':'full','title':'Fix the cart'," + members).replace('\'', '"')),
            GatewayRig.prompt("first"),
            "ann"));
    settle();
    agentFixes(id, "The total now includes tax.");
    return id;
  }

  /** A session whose pull request is followed. */
  SessionId followed(String members) {
    SessionId id = session(members);
    publish(id, new PullRequestOptions(null, null, null, false, true), "first");
    poll();
    return id;
  }

  Future<WorkspacePublished> startPublish(
      Node gateway, SessionId id, PullRequestOptions options, @Nullable String key) {
    return gateway
        .wiring
        .pullRequests()
        .publish(id, new Publication(BRANCH, null, false, false, options), 7L, callOf(key));
  }

  /** If its gateway dies, it is repeated on another, as a client would. */
  WorkspacePublished publish(SessionId id, PullRequestOptions options, @Nullable String key) {
    Node gateway = gateways.get(0);
    Future<WorkspacePublished> done = rig.loop.get(() -> startPublish(gateway, id, options, key));
    rig.loop.until(() -> done.isComplete() || gateway.isDead);
    replaceTheDead();
    return gateway.isDead ? publish(id, options, key) : rig.loop.await(() -> done);
  }

  void agentFixes(SessionId id, String answer) {
    branches.edit();
    agentEnds(id, TurnStatus.SUCCEEDED, answer);
  }

  void agentEnds(SessionId id, TurnStatus status, String answer) {
    agentEnds(id, new TurnCompleted(status, answer, null, new Usage("priced", 250, 0, 0, 0, null)));
  }

  void agentEnds(SessionId id, TurnCompleted end) {
    Session session = rig.session(id);
    assertThat(session.turn()).as("the running turn").isNotNull();
    rig.append(rig.event(id, end).inEpoch(session.epoch()).inTurn(session.turn().id()));
    settle();
  }

  /** Lets so much time pass that a poll is due, and that no grace is left. */
  void poll() {
    pass(INTERVAL.multipliedBy(Follower.SLOWEST));
  }

  /** Enough polls for feedback to be seen, gathered and sent. */
  void pollUntilQuiet() {
    IntStream.range(0, 4).forEach(each -> poll());
  }

  void pass(Duration time) {
    rig.clock.advance(time);
    // The first tick of a new gateway opens the topic.
    for (int i = 0; i < 2; i++) {
      rig.loop.run(() -> gateways.forEach(node -> node.wiring.tick()));
      rig.loop.until(
          () -> gateways.stream().allMatch(node -> node.isDead || !node.wiring.isBusy()));
      replaceTheDead();
      settle();
    }
  }

  /** One that controls no session. */
  Node anotherGateway() {
    return new Node();
  }

  void restartGateways() {
    gateways.forEach(node -> node.isDead = true);
    replaceTheDead();
  }

  PullRequestView view(SessionId id) {
    List<PullRequestView> all =
        rig.loop.await(() -> gateways.get(0).wiring.queries().list(id)).pullRequests();
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  PullRequest onForge() {
    assertThat(forge.pullRequests()).hasSize(1);
    return forge.pullRequests().get(0);
  }

  /** The texts of the prompts that following has sent. */
  List<String> reviews(SessionId id) {
    return all(id, PromptSubmitted.class).stream()
        .filter(prompt -> prompt.cause() == Cause.REVIEW)
        .map(PromptSubmitted::text)
        .toList();
  }

  List<String> ownComments() {
    return forge.conversation(FIRST).stream()
        .map(Comment::text)
        .filter(text -> OwnText.keyOf(text).isPresent())
        .toList();
  }

  <T> List<T> all(SessionId id, Class<T> type) {
    return rig.events(id).stream()
        .map(Event::data)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  /** The keys that compaction would leave. */
  Set<String> storedKeys() {
    Set<String> keys = new HashSet<>();
    AtomicBoolean isRead = new AtomicBoolean();
    topic.open(
        (records, next) -> {
          if (!isRead.getAndSet(true)) {
            records.forEach(
                record -> {
                  if (record.value() == null) {
                    keys.remove(record.key());
                  } else {
                    keys.add(record.key());
                  }
                });
          }
        });
    return keys;
  }

  static Call callOf(@Nullable String key) {
    return new Call(SessionRig.ANN, key, null, Promise.<Void>promise().future());
  }

  /** The worker confirms and ends whatever it is asked to. */
  void settle() {
    List<Event> answers;
    do {
      rig.settle();
      answers =
          rig.loop.get(
              () ->
                  rig.log.active().values().stream()
                      .flatMap(session -> answerTo(session).stream())
                      .toList());
      answers.forEach(answer -> rig.loop.await(() -> rig.log.appendAsAnother(answer)));
    } while (!answers.isEmpty());
  }

  @Override
  public void close() {
    Optional<String> fault = rig.faults.problem();
    rig.close();
    assertThat(fault).isEmpty();
  }

  private Optional<Event> answerTo(Session session) {
    if (session.lease() == null) {
      return Optional.empty();
    }
    if (session.phase() == Session.Phase.STOPPING) {
      return Optional.of(
          rig.event(session.id(), new SessionStopped("Stopped.")).inEpoch(session.epoch()));
    }
    return session.lease().confirmed()
        ? Optional.empty()
        : Optional.of(rig.event(session.id(), new SessionConfirmed()).inEpoch(session.epoch()));
  }

  private void replaceTheDead() {
    gateways.replaceAll(node -> node.isDead ? new Node() : node);
  }

  private static Member member(Role role, String id) {
    return new Member(
        role,
        new Incarnation(id, 1),
        Member.Presence.LIVE,
        WorkerReport.of(Map.of(), 100, List.of(SessionRig.agent("full", AgentFeature.values()))),
        null,
        Set.of(Format.values()));
  }
}
