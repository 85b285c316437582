package dev.drover.gateway.automations;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.access.Hmac;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.forge.FakeForge;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.pullrequests.PullRequestPublisher;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.gateway.webhook.AutomationPause;
import dev.drover.model.Ids;
import dev.drover.model.Incarnation;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRunPage;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.Publication;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.WorkspacePublished;
import dev.drover.model.event.PullRequestLink;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.config.Limits;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Two gateways that both run every automation, with no broker. The test plays the worker and the
 * controller, and publishing is only recorded.
 */
final class AutomationCluster implements AutoCloseable {
  static final String SECRET = "sixteen-or-more-letters";

  /** One request to publish, however often it was repeated. */
  record Publishing(SessionId task, Publication asked, Long closes) {}

  final GatewayRig rig;
  final MemoryTopic topic = new MemoryTopic();
  final FakeForge forge = new FakeForge();
  final Map<String, Publishing> published = new ConcurrentHashMap<>();
  final Set<SessionId> followed = ConcurrentHashMap.newKeySet();
  final Set<AutomationPause> pauses = ConcurrentHashMap.newKeySet();
  final Map<String, UserRole> roles = new ConcurrentHashMap<>();
  final Queue<RuntimeException> publishFailures = new ConcurrentLinkedQueue<>();
  volatile boolean hasWorker = true;
  volatile boolean hasCredential = true;
  volatile boolean changesFiles = true;

  private record Gateway(SessionRig api, AutomationWiring automations, AtomicBoolean isAlive) {}

  private final MemoryTopic settingsTopic = new MemoryTopic();
  private final Keyring keys = Keyring.NONE.withNewKey();
  private final Limits limits;
  private final List<Gateway> gateways = new ArrayList<>();
  private int requests;

  AutomationCluster(Path directory) {
    rig = new GatewayRig(directory);
    limits = SessionRig.limitsOf(directory, "{requestsPerMinute: 100000}");
    restart();
  }

  /** Replaces both gateways with ones that know only what compaction has kept. */
  void restart() {
    gateways.forEach(gateway -> gateway.isAlive().set(false));
    gateways.clear();
    topic.compact();
    addGateway();
    addGateway();
  }

  SettingsLog settings() {
    return new SettingsLog(settingsTopic);
  }

  /**
   * Saves Ann's automation {@code a}. The JSON has single quotes, and backticks within its texts.
   */
  JsonNode save(String members) {
    return run(
        ANN,
        "saveAutomation",
        "{'id':'a',"
            + (members.contains("'trigger'") ? "'secret':'" + SECRET + "'," : "")
            + members
            + "}");
  }

  JsonNode run(Caller caller, String op, String json) {
    JsonNode reply = next().api().run(caller, op, "%s", json.replace("`", "\\\""));
    settle();
    return reply;
  }

  String outcome(Caller caller, String op, String json) {
    return next().api().outcome(caller, op, "%s", json.replace("`", "\\\""));
  }

  AutomationView view() {
    return Json.convert(run(ANN, "automation", "{'automation':'a'}"), AutomationView.class);
  }

  /** Oldest first. */
  List<AutomationRun> runs() {
    settle();
    List<AutomationRun> runs =
        new ArrayList<>(
            Json.convert(
                    run(ANN, "automationRuns", "{'automation':'a','limit':1000}"),
                    AutomationRunPage.class)
                .runs());
    Collections.reverse(runs);
    return runs;
  }

  List<String> statuses() {
    return runs().stream().map(run -> Json.tree(run.status()).asText()).toList();
  }

  /** Starts a delivery to the next gateway. Call it on the event loop. */
  Future<AutomationRun> send(Map<String, String> headers, byte[] body) {
    return next()
        .automations()
        .deliveries()
        .receive("a", headers::get, () -> Future.succeededFuture(body));
  }

  /** A generic delivery, whose JSON has single quotes. */
  AutomationRun deliver(String key, String json) {
    return settled(() -> send(bearer(key), json.replace('\'', '"').getBytes(UTF_8)));
  }

  /** A delivery that is signed as both GitHub and Gitea do it. */
  AutomationRun deliver(JsonNode event) {
    return settled(() -> send(signed(Json.bytes(event)), Json.bytes(event)));
  }

  static Map<String, String> bearer(String key) {
    return Map.of("Authorization", "Bearer " + SECRET, "Idempotency-Key", key);
  }

  static Map<String, String> signed(byte[] body) {
    String hash = HexFormat.of().formatHex(Hmac.sha256(SECRET.getBytes(UTF_8), body));
    return Map.of(
        "X-Hub-Signature-256",
        "sha256=" + hash,
        "X-Gitea-Signature",
        hash,
        "X-GitHub-Delivery",
        Ids.random());
  }

  Session task(int run) {
    return rig.session(runs().get(run).task());
  }

  /** Runs the next turn of the run's task, and stops a task that does not stay open. */
  void finish(int run, TurnStatus status) {
    finish(runs().get(run).task(), status);
    settle();
  }

  void finish(SessionId id, TurnStatus status) {
    Session task = rig.session(id);
    if (task.lease() == null) {
      task = rig.append(rig.event(id, new SessionAssigned("w1", 1)).inEpoch(task.epoch() + 1));
    }
    PromptId turn = task.queue().get(0).id();
    if (task.phase() == Session.Phase.OPEN) {
      rig.append(rig.event(id, new TurnStarted()).inEpoch(task.epoch()).inTurn(turn));
    }
    Failure error =
        status == TurnStatus.FAILED ? new Failure("api_error", "The model is away.") : null;
    task =
        rig.append(
            rig.event(
                    id,
                    new TurnCompleted(
                        status, "Done, @everyone.", error, new Usage(null, 100, 0, 0, 0, null)))
                .inEpoch(task.epoch())
                .inTurn(turn));
    if (!task.staysOpen()) {
      rig.append(id, new SessionStopped("done"));
    }
  }

  void advance(Duration time) {
    rig.clock.advance(time);
    settle();
  }

  /** Ticks until a tick has changed nothing. */
  void settle() {
    long before;
    do {
      before = topic.catchUp().join();
      rig.loop.run(
          () ->
              gateways.forEach(
                  gateway -> {
                    gateway.api().batches.tick();
                    gateway.automations().tick();
                  }));
      do {
        rig.settle();
      } while (rig.loop.get(
          () -> gateways.stream().anyMatch(gateway -> gateway.automations().isBusy())));
    } while (before != topic.catchUp().join());
  }

  @Override
  public void close() {
    rig.close();
  }

  private AutomationRun settled(Supplier<Future<AutomationRun>> delivery) {
    AutomationRun run = rig.loop.await(delivery);
    settle();
    return run;
  }

  private Gateway next() {
    return gateways.get(requests++ % gateways.size());
  }

  private void addGateway() {
    WorkerReport report =
        WorkerReport.of(
            Map.of(),
            4,
            List.of(
                SessionRig.agent("full", AgentFeature.values()),
                SessionRig.agent("bare", AgentFeature.TURNS)));
    Member worker = new Member(Role.WORKER, new Incarnation("w1", 1), Member.Presence.LIVE, report);
    SettingsLog settings = settings();
    SessionRig api =
        new SessionRig(
            rig, limits, () -> new Fleet(hasWorker ? List.of(worker) : List.of(), 1), settings);
    AtomicBoolean isAlive = new AtomicBoolean(true);
    Context context = rig.loop.context();
    AutomationWiring automations =
        new AutomationWiring(
            context,
            new AutomationTopic(context, topic, settings, rig.clock, rig.faults),
            rig.log,
            settings,
            keys,
            api.forAutomations(
                task -> Future.succeededFuture(changesFiles),
                new RecordedPublisher(),
                forge.asForges(),
                user -> Optional.ofNullable(roles.get(user))),
            pause -> Future.succeededFuture(pauses.add(pause)).mapEmpty(),
            id -> isAlive.get(),
            URI.create("https://drover.test/"),
            rig.clock,
            rig.faults);
    api.offer(automations.features());
    rig.loop.run(() -> rig.log.listen(automations));
    gateways.add(new Gateway(api, automations, isAlive));
  }

  private final class RecordedPublisher implements PullRequestPublisher {
    @Override
    public Future<WorkspacePublished> publish(
        SessionId id, Publication asked, Long closes, Call call) {
      RuntimeException failure = publishFailures.poll();
      if (failure != null) {
        return Future.failedFuture(failure);
      }
      published.put(call.key(), new Publishing(id, asked, closes));
      if (asked.pullRequest() != null && asked.pullRequest().follow()) {
        followed.add(id);
      }
      PullRequestLink link =
          asked.pullRequest() == null
              ? null
              : new PullRequestLink("https://forge.test/acme/shop/pulls/9", 9);
      return Future.succeededFuture(
          Records.with(
              new WorkspacePublished(asked.branch(), "c0ffee", true, null, null, null),
              "pullRequest",
              link));
    }

    @Override
    public Future<Void> checkForge(Settings settings, String owner) {
      return hasCredential
          ? Future.succeededFuture()
          : Future.failedFuture(ErrorCode.UNKNOWN_CREDENTIAL.exception("Store a credential."));
    }

    @Override
    public Future<Void> catchUp() {
      return Future.succeededFuture();
    }

    @Override
    public boolean isFollowed(SessionId id) {
      return followed.contains(id);
    }

    @Override
    public void hasten(String repositoryUrl) {}
  }
}
