package dev.drover.gateway;

import dev.drover.gateway.access.AccessGuard;
import dev.drover.gateway.access.Authenticator;
import dev.drover.gateway.access.Credentials;
import dev.drover.gateway.access.RateLimiter;
import dev.drover.gateway.access.SessionTokens;
import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.api.ResultBlobs;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.audit.AuditTopic;
import dev.drover.gateway.automations.AutomationTopic;
import dev.drover.gateway.automations.AutomationWiring;
import dev.drover.gateway.batches.BatchWiring;
import dev.drover.gateway.channels.ChannelAdmission;
import dev.drover.gateway.channels.Channels;
import dev.drover.gateway.control.ClusterRules;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.LimitWaits;
import dev.drover.gateway.control.LongRequests;
import dev.drover.gateway.control.OrphanStopper;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.mcp.Mcp;
import dev.drover.gateway.face.remoteagent.RemoteAgentRpc;
import dev.drover.gateway.face.remoteagent.TetheredSessions;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.gateway.fleet.WorkerViews;
import dev.drover.gateway.fleet.Workers;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.login.StoredForges;
import dev.drover.gateway.forge.rest.ForgeClients;
import dev.drover.gateway.history.HistoryTrimmer;
import dev.drover.gateway.history.KafkaHistoryLog;
import dev.drover.gateway.history.SealingSchedule;
import dev.drover.gateway.imports.Imports;
import dev.drover.gateway.ledger.Ledger;
import dev.drover.gateway.ledger.LedgerKeeper;
import dev.drover.gateway.log.Replica;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.LoopRepetition;
import dev.drover.gateway.loop.Poller;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.monitor.Monitor;
import dev.drover.gateway.monitor.StorageHealth;
import dev.drover.gateway.monitor.TurnSpans;
import dev.drover.gateway.policy.PolicyEnforcer;
import dev.drover.gateway.policy.Rulings;
import dev.drover.gateway.pullrequests.PullRequestWiring;
import dev.drover.gateway.pullrequests.PullRequests;
import dev.drover.gateway.reports.Exporter;
import dev.drover.gateway.reports.GatewayInfo;
import dev.drover.gateway.reports.Reports;
import dev.drover.gateway.reports.Traces;
import dev.drover.gateway.retention.RetentionSweeper;
import dev.drover.gateway.sessions.Admission;
import dev.drover.gateway.sessions.CommandRulings;
import dev.drover.gateway.sessions.EventQueries;
import dev.drover.gateway.sessions.Forks;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionControls;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionDeletion;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.sessions.SessionQueries;
import dev.drover.gateway.sessions.SessionQuota;
import dev.drover.gateway.sessions.SettingsUpdates;
import dev.drover.gateway.sessions.TeamAdmission;
import dev.drover.gateway.sessions.WorkspaceAdmission;
import dev.drover.gateway.setup.RemoteRegistry;
import dev.drover.gateway.setup.Setup;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.EventRange;
import dev.drover.gateway.stream.CatalogWatchers;
import dev.drover.gateway.stream.Fanout;
import dev.drover.gateway.stream.SessionWatchers;
import dev.drover.gateway.tasks.ChildTasks;
import dev.drover.gateway.tasks.OutputSchemas;
import dev.drover.gateway.tasks.TaskCreation;
import dev.drover.gateway.tasks.TaskResults;
import dev.drover.gateway.tasks.Tasks;
import dev.drover.gateway.teams.Teams;
import dev.drover.gateway.turns.TurnQueries;
import dev.drover.gateway.users.Profiles;
import dev.drover.gateway.users.Removals;
import dev.drover.gateway.users.UserDirectory;
import dev.drover.gateway.webhook.WebhookDispatcher;
import dev.drover.gateway.webhook.Webhooks;
import dev.drover.gateway.workspace.Diffs;
import dev.drover.gateway.workspace.FileEdits;
import dev.drover.gateway.workspace.Publications;
import dev.drover.gateway.workspace.Rebases;
import dev.drover.gateway.workspace.RequestControls;
import dev.drover.gateway.workspace.Rewinder;
import dev.drover.gateway.workspace.Workspaces;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.UploadLedger;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.channel.KafkaFrameWire;
import dev.drover.platform.config.TracingSettings;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.kafka.CompactedLog;
import dev.drover.platform.kafka.CompactedTopic;
import dev.drover.platform.members.Format;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Makes the parts that live on the event loop, and ties them together. Use it there. */
final class Wiring {
  private static final int CATCH_UP_EVENTS = 1000;
  private static final int CATCH_UP_BYTES = 256 * 1024;
  private static final Duration REPEAT_REQUESTS = Duration.ofSeconds(5);

  final Controller controller;
  final FleetDirectory directory;
  final CatalogWatchers catalogWatchers;

  private final GatewaySettings settings;
  private final Context context;
  private final KafkaClients kafka;
  private final Replica replica;
  private final Blobs blobs;
  private final Resources resources;
  private final InstantSource clock;
  private final Faults faults;
  private final Poller poller;
  private final Waker waker;
  private final Audit audit;

  private final Fanout fanout;
  private final KafkaHistoryLog historyLog;
  private final SealingSchedule sealing;
  private final Ledger ledger;
  private final SessionLookup sessions;
  private final RequestWriter writer;
  private final SessionQueries queries;
  private final ResultBlobs resultBlobs;
  private final Forges forges;

  /** The objects that the operations' handlers work on. */
  private final List<Object> features = new ArrayList<>();

  /** {@code resources} takes the parts that have to be closed. */
  Wiring(
      GatewaySettings settings,
      Context context,
      KafkaClients kafka,
      Blobs blobs,
      Resources resources,
      InstantSource clock,
      Faults faults) {
    this.settings = settings;
    this.context = context;
    this.kafka = kafka;
    this.replica = kafka.replica();
    this.blobs = blobs;
    this.resources = resources;
    this.clock = clock;
    this.faults = faults;
    poller = new Poller(context.owner());
    audit = new Audit(feature(kafka.audit())::append, clock);
    ledger = new Ledger(settings.prices());
    controller =
        new Controller(
            settings.id(),
            context,
            replica,
            kafka.messenger(),
            () ->
                new ClusterRules(
                    settings.idleTimeout(), settings.prices(), kafka.settings().current(), ledger),
            clock,
            faults);
    directory =
        feature(
            new FleetDirectory(
                controller::fleet,
                controller::loadOf,
                kafka.capabilities().catalog(),
                kafka.settings()::current));

    waker = new Waker(kafka.cluster().pace(), controller::fleet, directory, poller, clock);
    resultBlobs =
        new ResultBlobs(context, blobs, () -> controller.fleet().allKnow(Format.BLOB_LIFETIMES_1));
    catalogWatchers = new CatalogWatchers(directory, faults);
    kafka.settings().onChange(() -> context.runOnContext(changed -> catalogWatchers.look()));
    fanout = new Fanout(this::history, faults);
    historyLog = kafka.historyLog();
    sealing =
        resources.add(
            new SealingSchedule(
                context,
                settings.retention(),
                replica,
                historyLog,
                blobs,
                kafka.blobStoreId(),
                controller::fleet,
                controller::owned,
                kafka.cluster().pace(),
                clock,
                faults));
    sessions = new SessionLookup(replica);
    writer = new RequestWriter(replica, () -> controller.fleet().allKnow(Format.FOLD_3), clock);
    queries = feature(new SessionQueries(replica, sessions, directory, settings.prices()));
    ForgeClients forgeClients = resources.add(new ForgeClients(context, clock));
    forges = new StoredForges(context, kafka.settings(), settings.keys(), forgeClients, clock);
  }

  /** Sets everything going, and returns what the faces call. */
  Backends start(
      Path data, LogHealth logHealth, StorageHealth storage, Consumer<Throwable> onFatal) {
    Credentials credentials = credentials(logHealth);
    features.addAll(credentials.features());
    Authenticator authenticator =
        new SessionTokens(credentials, replica, controller::fleet, poller);
    StreamPermits permits = new StreamPermits(authenticator, faults);
    SessionWatchers watchers = new SessionWatchers(queries::view, faults);
    controller.pauseOutputWhile(storage::isDiskFull);
    run(permits, permits::tick);
    // Before the controller, which decides on what it counts.
    LedgerKeeper ledgerKeeper = ledgerKeeper(onFatal);
    run(controller, controller::tick);
    run(waker, waker::tick);
    waker.watch(controller::hasWorkBefore);
    waker.watch(permits::hasWorkBefore);
    // Before the fan-out, which ends a subscription, and its watch, with the session's last event.
    replica.listen(watchers);
    replica.listen(fanout);
    directory.catalog().planUsage().follow(replica, catalogWatchers::look, faults);

    Setup setup = setup(data);
    features.addAll(setup.features());
    AccessGuard guard = guard(authenticator, storage);
    CommandRulings rulings = new CommandRulings(context, kafka.settings(), new Rulings(faults));
    TeamAdmission teams = new TeamAdmission(kafka.settings(), ledgerKeeper, directory, rulings);
    SessionParts parts = sessionFeatures(guard, onFatal, setup, teams, rulings);
    Channels channels = channels(teams, permits);
    feature(new Teams(context, kafka.settings(), ledgerKeeper, directory));
    reportFeatures();
    feature(new Workers(directory, replica, kafka.messenger(), poller));
    feature(new WorkerViews(controller::fleet, directory, replica, settings.keys(), clock));
    AutomationTopic automationTopic =
        resources.add(
            new AutomationTopic(
                context,
                opener(kafka.cluster().topics().automations(), onFatal),
                kafka.settings(),
                clock,
                faults));
    WebhookDispatcher dispatcher = dispatcher(parts.results(), automationTopic, onFatal);
    AutomationWiring automations = automations(automationTopic, parts.forAutomations(), dispatcher);
    feature(new Webhooks(context, replica, kafka.settings(), settings.keys(), dispatcher, clock));
    Monitor monitor = feature(monitor(logHealth, storage, dispatcher, setup));
    monitor.gauge(
        "drover.automations.paused",
        "Automations that failures have paused",
        automations::countPaused);
    monitor.gauge(
        "drover.automation.open.runs",
        "Runs of automations that wait or are at work",
        automations::countOpenRuns);

    OperationRunner runner = new OperationRunner(guard, permits, audit, features, waker::readyFor);
    runner.checkHandlers(ApiTable.all());
    Streams streams =
        new Streams(
            runner, permits, fanout, watchers, catalogWatchers, settings.limits().subscriptions());
    return new Backends(
        authenticator,
        credentials,
        runner,
        streams,
        channels,
        new Mcp(settings.version(), context.owner(), runner, sessions, directory, blobs),
        automations.deliveries(),
        new RemoteAgentRpc(
            context.owner(),
            runner,
            streams,
            parts.tethered(),
            directory,
            queries::placedSessionsOf,
            blobs,
            new UploadLedger(blobs.store(), settings.limits().uploadBytesPerDay(), clock),
            settings.remoteAgent()::agentFor));
  }

  /** What the rest of the gateway needs of {@link #sessionFeatures}. */
  private record SessionParts(
      TetheredSessions tethered, TaskResults results, AutomationWiring.Parts forAutomations) {}

  /** Makes all that writes to sessions. */
  private SessionParts sessionFeatures(
      AccessGuard guard,
      Consumer<Throwable> onFatal,
      Setup setup,
      TeamAdmission teams,
      CommandRulings rulings) {
    Admission admission = new Admission(settings.limits(), settings.prices(), clock);
    SessionQuota quota = new SessionQuota(replica, settings.limits().sessionsPerUser());
    WorkspaceAdmission places =
        new WorkspaceAdmission(
            context.owner(),
            controller::fleet,
            kafka.settings()::current,
            kafka.messenger(),
            WorkerRequest.CheckWorkspace.PATIENCE);
    SessionCreation creation =
        feature(
            new SessionCreation(
                replica, writer, queries, directory, admission, quota, setup::vet, places, teams));
    SessionCommands commands =
        feature(
            new SessionCommands(
                sessions, writer, directory, admission, creation, teams, settings.keys()));
    SettingsUpdates updates =
        feature(new SettingsUpdates(sessions, writer, queries, creation, directory, teams));
    feature(new SessionControls(sessions, writer, directory, admission, teams, updates));
    Forks forks =
        feature(
            new Forks(
                context, kafka.cluster(), blobs, sessions, creation, updates, admission, teams));
    UserDirectory users = userFeatures(commands);
    feature(new EventQueries(replica, sessions));
    feature(new TurnQueries(replica, sessions));
    feature(
        new Imports(
            context,
            replica,
            blobs,
            creation,
            queries,
            writer,
            directory,
            settings.importable(),
            clock));

    LongRequests requests =
        new LongRequests(
            context.owner(),
            kafka.messenger(),
            clock,
            REPEAT_REQUESTS,
            resultBlobs::releaseUnclaimed);
    kafka.messenger().observe(requests::onReply);
    feature(new RequestControls(sessions, directory, kafka.messenger(), requests));
    Workspaces workspaces =
        feature(
            new Workspaces(
                context, sessions, directory, kafka.messenger(), requests, blobs, resultBlobs));
    feature(new FileEdits(context, replica, sessions, writer, workspaces, blobs, poller));
    feature(
        new Rewinder(
            context, kafka.cluster(), replica, sessions, writer, workspaces, blobs, poller));
    Diffs diffs = feature(new Diffs(context, replica, workspaces, blobs, resultBlobs));
    feature(new Rebases(replica, writer, workspaces, commands, clock));
    Publications publications = new Publications(replica, writer, workspaces);
    PullRequests pullRequests = pullRequests(commands, publications, workspaces, onFatal);

    OutputSchemas schemas = new OutputSchemas(context);
    TaskResults results =
        new TaskResults(context, replica, queries, diffs, blobs, settings.prices(), schemas);
    TaskCreation tasks =
        new TaskCreation(
            context,
            creation,
            directory,
            new ChildTasks(replica, sessions, creation, directory, rulings),
            schemas,
            blobs);
    replica.listen(feature(new Tasks(context, sessions, tasks, commands, results)));

    BatchWiring batches =
        batches(
            new BatchWiring.Parts(
                sessions,
                creation,
                tasks,
                results,
                forks,
                places,
                diffs,
                pullRequests,
                workspaces::release,
                directory.upgradeGate(),
                guard::checkBlobs),
            onFatal);
    startUpkeep(
        feature(
            new SessionDeletion(
                replica,
                sessions,
                commands,
                writer,
                poller,
                batches::beforeDeletion,
                workspaces::erase)),
        batches);
    return new SessionParts(
        new TetheredSessions(kafka.membership().self(), creation, sessions, commands),
        results,
        new AutomationWiring.Parts(
            sessions,
            creation,
            commands,
            tasks,
            results,
            task ->
                diffs
                    .finalChanges(task, Requester.patient(task.by()))
                    .map(changes -> !changes.files().isEmpty()),
            batches.batches(),
            pullRequests,
            forges,
            users::roleOf,
            settings.prices(),
            directory.upgradeGate(),
            guard::checkBlobs));
  }

  private AutomationWiring automations(
      AutomationTopic topic, AutomationWiring.Parts parts, WebhookDispatcher webhooks) {
    AutomationWiring automations =
        new AutomationWiring(
            context,
            topic,
            replica,
            kafka.settings(),
            settings.keys(),
            parts,
            webhooks::announce,
            controller::owns,
            settings.publicUrl(),
            clock,
            faults);
    features.addAll(automations.features());
    run(automations, automations::tick);
    waker.watch(automations::hasWorkBefore);
    // A delivery passes no operation's runner, which is what ends a rest for other requests.
    topic.listen(kafka.cluster().pace()::wake);
    return automations;
  }

  private Channels channels(TeamAdmission teams, StreamPermits permits) {
    Incarnation self = kafka.membership().self();
    ChannelHub hub =
        resources.add(
            new ChannelHub(self::rank, KafkaFrameWire.on(kafka.cluster()), settings.keys()));
    Channels channels =
        new Channels(
            context,
            self,
            replica,
            sessions,
            writer,
            new ChannelAdmission(kafka.settings()::current, teams, settings.keys(), clock),
            queries::view,
            hub,
            permits);
    replica.listen(channels);
    return feature(channels);
  }

  private PullRequests pullRequests(
      SessionCommands commands,
      Publications publications,
      Workspaces workspaces,
      Consumer<Throwable> onFatal) {
    PullRequestWiring wiring =
        resources.add(
            new PullRequestWiring(
                context,
                opener(kafka.cluster().topics().pullRequests(), onFatal),
                new PullRequestWiring.Parts(
                    replica,
                    kafka.settings(),
                    writer,
                    commands,
                    publications,
                    forges,
                    directory.upgradeGate(),
                    controller::owns,
                    blobs,
                    settings.prices(),
                    settings.publicUrl(),
                    settings.pollInterval()),
                workspaces,
                clock,
                faults));
    run(wiring, wiring::tick);
    waker.watch(wiring::hasWorkBefore);
    feature(wiring.queries());
    return feature(wiring.pullRequests());
  }

  private BatchWiring batches(BatchWiring.Parts parts, Consumer<Throwable> onFatal) {
    BatchWiring batches =
        new BatchWiring(
            context,
            opener(kafka.cluster().topics().batches(), onFatal),
            replica,
            kafka.settings(),
            parts,
            controller::owns,
            settings.prices(),
            settings.retention().events(),
            clock,
            faults);
    features.addAll(batches.features());
    run(batches, batches::tick);
    waker.watch(time -> batches.hasWork());
    return resources.add(batches);
  }

  private UserDirectory userFeatures(SessionCommands commands) {
    feature(new Profiles(context, kafka.settings()));
    UserDirectory users = feature(new UserDirectory(context, kafka.settings(), replica, clock));
    feature(new Removals(context, kafka.settings(), replica, commands, users, clock));
    return users;
  }

  private void reportFeatures() {
    feature(new Reports(replica, settings.prices()));
    feature(new Exporter(context, replica, sessions, blobs, resultBlobs));
    feature(new Traces(context, kafka.cluster(), blobs, replica, sessions));
    feature(new GatewayInfo(settings.id(), settings.version(), replica, fanout));
  }

  private <T> T feature(T part) {
    features.add(part);
    return part;
  }

  private Credentials credentials(LogHealth logHealth) {
    return new Credentials(
        context,
        kafka.settings(),
        settings.token(),
        settings.publicUrl(),
        settings.access().oidc(),
        logHealth::isInTouch,
        audit,
        clock);
  }

  private AccessGuard guard(Authenticator authenticator, StorageHealth storage) {
    RateLimiter rateLimiter = new RateLimiter(settings.limits().requestsPerMinute());
    repeat(rateLimiter::forgetTheIdle);
    return new AccessGuard(sessions, authenticator, rateLimiter, audit, storage::checkRoom);
  }

  private Setup setup(Path data) {
    return new Setup(
        context,
        kafka.settings(),
        directory,
        kafka.messenger(),
        new RemoteRegistry(settings.setup().registry(), data.resolve("registry.json"), clock),
        settings.keys(),
        settings.setup().onboardingRequired(),
        poller);
  }

  private WebhookDispatcher dispatcher(
      TaskResults results, AutomationTopic automations, Consumer<Throwable> onFatal) {
    WebhookDispatcher dispatcher =
        new WebhookDispatcher(
            context,
            opener(kafka.cluster().topics().deliveries(), onFatal),
            replica,
            kafka.settings(),
            settings.keys(),
            results::resultAt,
            automations::describePause,
            controller::owned,
            clock,
            faults);
    run(dispatcher, dispatcher::tick);
    waker.watch(dispatcher::hasWorkBefore);
    return resources.add(dispatcher);
  }

  private LedgerKeeper ledgerKeeper(Consumer<Throwable> onFatal) {
    LedgerKeeper keeper =
        new LedgerKeeper(
            context,
            opener(kafka.cluster().topics().ledger(), onFatal),
            ledger,
            replica,
            kafka.settings(),
            controller::owns,
            clock,
            faults);
    run(keeper, keeper::tick);
    waker.watch(time -> keeper.hasUnstored());
    return resources.add(keeper);
  }

  /** For a topic that is made only once it is needed. */
  private CompactedLog.Opener opener(String topic, Consumer<Throwable> onFatal) {
    return handler -> {
      kafka.cluster().ensure(topic);
      return new CompactedTopic(kafka.cluster(), kafka.sender(), topic, handler, onFatal);
    };
  }

  private Monitor monitor(
      LogHealth logHealth, StorageHealth storage, WebhookDispatcher dispatcher, Setup setup) {
    Monitor monitor =
        new Monitor(
            settings.id(),
            context,
            replica,
            replica.meter()::records,
            replica::lag,
            logHealth::problem,
            fanout,
            directory,
            storage,
            clock);
    TracingSettings tracing = settings.tracing();
    monitor.observeTurns(
        controller::owns,
        tracing == null
            ? null
            : resources.add(new TurnSpans(tracing, settings.id(), settings.version())));
    monitor.gauge(
        "drover.webhook.longest.wait.seconds",
        "Of the webhooks' messages that are pending now",
        () -> dispatcher.longestWait().toSeconds());
    monitor.gauge(
        "drover.resting",
        "1 while this process has slowed its timers, as nothing runs",
        () -> kafka.cluster().pace().isResting() ? 1 : 0);
    monitor.gauge(
        "drover.unsealed.records",
        "Records of the log after the partitions' latest cuts",
        sealing::unsealedRecords);
    monitor.gauge(
        "drover.limit.waits",
        "Sessions that wait for a provider's limit",
        () ->
            replica.active().values().stream()
                .filter(session -> session.limitWait().isPresent())
                .count());
    monitor.history(sealing::status);
    monitor.problem(SealingSchedule.MISMATCH, sealing::mismatch);
    monitor.problem(ErrorCode.HISTORY_MISSING.toString(), replica::missingHistory);
    monitor.problem("keyset_mismatch", setup::keysetProblem);
    monitor.problem(AuditTopic.PROBLEM, kafka.audit()::problem);
    monitor.problem(Faults.PROBLEM, faults::problem);
    return monitor;
  }

  /** What no request asks for: policies' rulings, the end of orphans, sealing and retention. */
  private void startUpkeep(SessionDeletion removals, BatchWiring batches) {
    PolicyEnforcer enforcer =
        new PolicyEnforcer(context, replica, kafka.settings(), controller::owns, clock, faults);
    run(enforcer, enforcer::tick);
    OrphanStopper orphans = new OrphanStopper(replica, controller::owns, clock, faults);
    run(orphans, orphans::tick);
    LimitWaits waits =
        new LimitWaits(context, replica, kafka.settings(), controller::owns, clock, faults);
    run(waits, waits::tick);
    waker.watch(waits::hasWorkBefore);
    run(sealing, sealing::tick);
    resources
        .add(
            new RetentionSweeper(
                settings.retention(),
                context,
                replica,
                blobs,
                controller::owned,
                id -> removals.delete(id, "expired", "retention"),
                batches::attachments,
                new HistoryTrimmer(
                    settings.retention(), replica, historyLog, sealing, blobs.store()),
                clock,
                faults))
        .start();
  }

  /** Parts hear of a change in the order of these calls. */
  private void run(SessionLog.Listener part, Runnable tick) {
    replica.listen(part);
    repeat(() -> faults.isolate(part.getClass(), null, tick));
  }

  private void repeat(Runnable tick) {
    kafka.cluster().pace().repeat(new LoopRepetition(context, Controller.TICK, tick));
  }

  private Future<EventPage> history(SessionId session, long cursor) {
    EventRange range =
        new EventRange(cursor, Long.MAX_VALUE, CATCH_UP_EVENTS, false, true, CATCH_UP_BYTES);
    return replica.queryStored(store -> store.events(session, range));
  }
}
