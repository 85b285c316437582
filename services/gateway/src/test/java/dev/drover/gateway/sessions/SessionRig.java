package dev.drover.gateway.sessions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.AccessGuard;
import dev.drover.gateway.access.Authenticator;
import dev.drover.gateway.access.RateLimiter;
import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.automations.AutomationWiring;
import dev.drover.gateway.batches.BatchWiring;
import dev.drover.gateway.channels.ChannelAdmission;
import dev.drover.gateway.channels.Channels;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.fleet.UpgradeGate;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.imports.Imports;
import dev.drover.gateway.ledger.Ledger;
import dev.drover.gateway.ledger.LedgerKeeper;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Poller;
import dev.drover.gateway.policy.Rulings;
import dev.drover.gateway.pullrequests.PullRequestPublisher;
import dev.drover.gateway.reports.Reports;
import dev.drover.gateway.tasks.ChildTasks;
import dev.drover.gateway.tasks.OutputSchemas;
import dev.drover.gateway.tasks.TaskCreation;
import dev.drover.gateway.tasks.TaskResults;
import dev.drover.gateway.tasks.Tasks;
import dev.drover.gateway.teams.Teams;
import dev.drover.gateway.turns.TurnQueries;
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.AuditEntry;
import dev.drover.model.api.UserRole;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.channel.FrameWire;
import dev.drover.platform.config.ConfigFile;
import dev.drover.platform.config.Limits;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSettings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The operations on sessions behind the real access check, on a log with no broker. */
public final class SessionRig implements AutoCloseable {
  public static final Caller ANN = new Caller("ann", UserRole.MEMBER, null, null);

  public final GatewayRig gateway;
  public final StreamPermits permits;
  public final BatchWiring batches;
  public final SessionCommands commands;
  public final UpgradeGate upgrades;
  public final Channels channels;

  /** Why the authenticator would now turn a caller down. */
  public final Map<Caller, DroverException> objections = new ConcurrentHashMap<>();

  public final List<AuditEntry> audited = new CopyOnWriteArrayList<>();

  public volatile boolean diskIsFull;
  public volatile boolean isUpgraded = true;
  public final Keyring keys = Keyring.NONE.withNewKey();

  private final List<Object> features = new ArrayList<>();
  private final Supplier<OperationRunner> runners;
  private final AutomationWiring.Parts forAutomations;
  private OperationRunner runner;

  /** Its one worker has {@code full}, with every feature, and {@code bare}, with turns alone. */
  public SessionRig(Path directory, String limitsYaml) {
    this(
        new GatewayRig(directory),
        limitsOf(directory, limitsYaml),
        () ->
            new Fleet(
                List.of(
                    new Member(
                        Role.WORKER,
                        new Incarnation("w1", 1),
                        Member.Presence.LIVE,
                        WorkerReport.of(
                            Map.of(),
                            4,
                            List.of(
                                agent("full", AgentFeature.values()),
                                agent("bare", AgentFeature.TURNS))))),
                1),
        new SettingsLog(new MemoryTopic()));
  }

  public SessionRig(
      GatewayRig gateway, Limits limits, Supplier<Fleet> fleet, SettingsLog settings) {
    this(
        gateway,
        limits,
        fleet,
        settings,
        new LedgerKeeper(
            gateway.loop.context(),
            new MemoryTopic(),
            new Ledger(Prices.NONE),
            gateway.log,
            settings,
            id -> true,
            gateway.clock,
            gateway.faults));
  }

  /** One of the gateways on that log. */
  public SessionRig(
      GatewayRig gateway,
      Limits limits,
      Supplier<Fleet> fleet,
      SettingsLog settings,
      LedgerKeeper ledger) {
    this.gateway = gateway;
    SessionLog log = gateway.log;
    FleetDirectory agents = new FleetDirectory(fleet, worker -> 0, Map.of(), settings::current);
    SessionLookup sessions = new SessionLookup(log);
    SessionQueries queries = new SessionQueries(log, sessions, agents, Prices.NONE);
    RequestWriter writer = new RequestWriter(log, () -> isUpgraded, gateway.clock);
    Admission admission = new Admission(limits, Prices.NONE, gateway.clock);

    Context context = gateway.loop.context();
    CommandRulings rulings = new CommandRulings(context, settings, new Rulings(gateway.faults));
    TeamAdmission teams = new TeamAdmission(settings, ledger, agents, rulings);
    WorkspaceAdmission workspaces =
        new WorkspaceAdmission(
            gateway.loop.context().owner(),
            fleet,
            () -> StoredSettings.EMPTY,
            new WorkerMessenger(
                gateway.loop.context(),
                (worker, key, value) -> new CompletableFuture<>(),
                WorkerMessenger.PATIENCE),
            Duration.ofSeconds(1));
    SessionCreation creation =
        new SessionCreation(
            log,
            writer,
            queries,
            agents,
            admission,
            new SessionQuota(log, limits.sessionsPerUser()),
            Future::succeededFuture,
            workspaces,
            teams);
    upgrades = agents.upgradeGate();
    commands = new SessionCommands(sessions, writer, agents, admission, creation, teams, keys);
    SettingsUpdates updates =
        new SettingsUpdates(sessions, writer, queries, creation, agents, teams);
    OutputSchemas schemas = new OutputSchemas(context);
    Audit audit = new Audit(audited::add, gateway.clock);
    Authenticator authenticator = new Objections();
    permits = new StreamPermits(authenticator, gateway.faults);
    gateway.loop.run(() -> log.listen(permits));
    AccessGuard guard =
        new AccessGuard(
            sessions,
            authenticator,
            new RateLimiter(limits.requestsPerMinute()),
            audit,
            this::checkRoom);
    // With no broker and no worker, a fork can only be refused, and there is no diff to publish.
    Forks forks = new Forks(context, null, null, sessions, creation, updates, admission, teams);
    TaskCreation tasks =
        new TaskCreation(
            context,
            creation,
            agents,
            new ChildTasks(log, sessions, creation, agents, rulings),
            schemas,
            gateway.blobs);
    TaskResults results =
        new TaskResults(context, log, queries, null, gateway.blobs, Prices.NONE, schemas);
    batches =
        new BatchWiring(
            context,
            gateway.batches,
            log,
            settings,
            new BatchWiring.Parts(
                sessions,
                creation,
                tasks,
                results,
                forks,
                workspaces,
                null,
                null,
                session -> {},
                agents.upgradeGate(),
                guard::checkBlobs),
            id -> true,
            Prices.NONE,
            Duration.ofDays(90),
            gateway.clock,
            gateway.faults);
    gateway.loop.run(() -> log.listen(batches));
    forAutomations =
        new AutomationWiring.Parts(
            sessions,
            creation,
            commands,
            tasks,
            results,
            null,
            batches.batches(),
            null,
            null,
            null,
            Prices.NONE,
            agents.upgradeGate(),
            guard::checkBlobs);
    channels =
        new Channels(
            context,
            new Incarnation("g0", 1),
            log,
            sessions,
            writer,
            new ChannelAdmission(settings::current, teams, keys, gateway.clock),
            queries::view,
            new ChannelHub(() -> 1, (self, receiver, onBroken) -> new UnreadWire(), keys),
            permits);
    gateway.loop.run(() -> log.listen(channels));
    runners =
        () ->
            new OperationRunner(
                guard, permits, audit, features, operation -> Future.succeededFuture());
    offer(
        Stream.concat(
                batches.features().stream(),
                Stream.of(
                    queries,
                    creation,
                    commands,
                    updates,
                    forks,
                    channels,
                    new Tasks(context, sessions, tasks, commands, results),
                    new Teams(context, settings, ledger, agents),
                    new Reports(log, Prices.NONE),
                    new EventQueries(log, sessions),
                    new TurnQueries(log, sessions),
                    new Imports(
                        context,
                        log,
                        gateway.blobs,
                        creation,
                        queries,
                        writer,
                        agents,
                        (path, conversation) -> path.endsWith("/talks/" + conversation + ".jsonl"),
                        gateway.clock),
                    new SessionControls(sessions, writer, agents, admission, teams, updates),
                    new SessionDeletion(
                        log,
                        sessions,
                        commands,
                        writer,
                        new Poller(gateway.loop.context().owner()),
                        batches::beforeDeletion,
                        id -> Future.succeededFuture())))
            .toList());
  }

  /** Adds the objects that further operations' handlers work on. */
  public void offer(List<Object> more) {
    features.addAll(more);
    runner = runners.get();
  }

  /** This gateway's parts, and stand-ins for those that need a worker, a forge or tokens. */
  public AutomationWiring.Parts forAutomations(
      Function<Session, Future<Boolean>> hasChanged,
      PullRequestPublisher pullRequests,
      Forges forges,
      Function<String, Optional<UserRole>> roleOf) {
    Map<String, Object> parts = new HashMap<>(Records.valuesOf(forAutomations));
    parts.putAll(
        Map.of(
            "hasChanged",
            hasChanged,
            "pullRequests",
            pullRequests,
            "forges",
            forges,
            "roleOf",
            roleOf));
    return Records.make(AutomationWiring.Parts.class, parts);
  }

  /** Starts an operation, on the event loop. The JSON has single quotes. */
  @SuppressWarnings("AnnotateFormatMethod") // Tests also pass JSON from their tables.
  public Future<?> start(Caller caller, String op, String json, Object... values) {
    ObjectNode request =
        Json.parseObject(json.formatted(values).replace('\'', '"').getBytes(UTF_8));
    return runner.run(ApiTable.named(op), request, caller, Promise.<Void>promise().future());
  }

  public JsonNode run(Caller caller, String op, String json, Object... values) {
    return Json.tree(gateway.loop.await(() -> start(caller, op, json, values)));
  }

  /** The operation's {@code code: detail}, or {@code ok}. */
  public String outcome(Caller caller, String op, String json, Object... values) {
    return gateway.loop.await(
        () ->
            start(caller, op, json, values)
                .map("ok")
                .otherwise(
                    failure -> {
                      Problem problem = Problem.of(failure);
                      return problem.code() + ": " + problem.detail();
                    }));
  }

  /** A session of Ann's, on the agent with every feature. */
  public SessionId create() {
    return new SessionId(run(ANN, "create", "{'agent':'full'}").path("id").asText());
  }

  @Override
  public void close() {
    gateway.close();
  }

  public static Limits limitsOf(Path directory, String yaml) {
    Path file = directory.resolve("drover.yaml");
    Disk.writeAtomically(file, ("limits: " + yaml).getBytes(UTF_8), false);
    return ConfigFile.read(file, Map.of()).limits();
  }

  public static WorkerReport.AgentOffer agent(String id, AgentFeature... features) {
    return new WorkerReport.AgentOffer(
        id,
        id,
        "test",
        Stream.of(features).map(AgentFeature::toString).toList(),
        List.of(),
        null,
        AgentAbout.PLAIN,
        new WorkerReport.Cli(
            true, null, List.of(), null, null, List.of("." + id + "/talks"), null));
  }

  private void checkRoom() {
    if (diskIsFull) {
      throw ErrorCode.DISK_FULL.exception("The disk is full.");
    }
  }

  private static final class UnreadWire implements FrameWire {
    @Override
    public CompletableFuture<?> send(long to, String key, byte[] value) {
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public void close() {}
  }

  private final class Objections implements Authenticator {
    @Override
    public Future<Caller> identify(String token) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Caller holderOf(String ticket, String path) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Optional<DroverException> objectionTo(Caller caller) {
      return Optional.ofNullable(objections.get(caller));
    }
  }
}
