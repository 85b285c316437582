package dev.drover.worker;

import dev.drover.agent.Catalog;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Daemons;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.channel.KafkaFrameWire;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.TopicReader;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Membership;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.channel.SessionChannels;
import dev.drover.worker.channel.SessionPorts;
import dev.drover.worker.egress.EgressProxy;
import dev.drover.worker.install.InstallReconciler;
import dev.drover.worker.install.InstalledPackages;
import dev.drover.worker.install.Installer;
import dev.drover.worker.limits.LimitWatch;
import dev.drover.worker.limits.SessionGuard;
import dev.drover.worker.provision.DelegationTokens;
import dev.drover.worker.provision.Provisioner;
import dev.drover.worker.provision.SessionProvisioner;
import dev.drover.worker.provision.WorkerSandboxes;
import dev.drover.worker.readiness.AgentAvailability;
import dev.drover.worker.readiness.Logins;
import dev.drover.worker.readiness.Probes;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.session.HostedSession;
import dev.drover.worker.session.HostedSessions;
import dev.drover.worker.session.Ownerships;
import dev.drover.worker.session.RewindRequests;
import dev.drover.worker.session.SessionLog;
import dev.drover.worker.session.SessionNetwork;
import dev.drover.worker.workspace.Workspaces;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

/** Makes the parts of one worker, gives each what it needs, and joins the fleet. Used once. */
final class Wiring {
  private final InstantSource clock = InstantSource.system();
  private final WorkerSettings settings;
  private final ProcessEngine engine;
  private final Path directory;
  private final Cluster cluster;
  private final Resources resources;
  private final Consumer<Throwable> onFatal;
  private final CompletableFuture<Membership> joined = new CompletableFuture<>();

  /** What is opened goes into {@code resources}, which closes it in reverse order. */
  Wiring(
      WorkerSettings settings,
      ProcessEngine engine,
      Path directory,
      Cluster cluster,
      Resources resources,
      Consumer<Throwable> onFatal) {
    this.settings = settings;
    this.engine = engine;
    this.directory = directory;
    this.cluster = cluster;
    this.resources = resources;
    this.onFatal = onFatal;
  }

  Worker start(Catalog catalog, Blobs blobs) {
    String id = settings.id();
    Workspaces workspaces =
        resources.add(
            new Workspaces(
                id,
                settings.workspaces().within(settings.sessionLimits()),
                directory,
                blobs,
                engine,
                () -> joined.join().allKnow(Format.CHECKPOINT_2)));
    Sender events = resources.add(cluster.durableSender("worker-" + id));
    Sender replies = resources.add(cluster.lossySender("replies-" + id));
    SessionLog log = resources.add(new KafkaSessionLog(cluster, events, blobs, onFatal));

    // The agents and their installs need each other: an install runs with the variables that are no
    // agent's secret.
    CompletableFuture<Agents> agentsOnceMade = new CompletableFuture<>();
    InstalledPackages packages =
        new InstalledPackages(
            directory.resolve("tools"),
            new Installer(engine, () -> agentsOnceMade.join().neutralEnvironment()));
    Agents agents = new Agents(settings, catalog, packages::binOf);
    agentsOnceMade.complete(agents);
    SettingsLog settingsLog = resources.add(new SettingsLog(cluster, replies, onFatal));
    agents.adopt(settingsLog.current());
    Capabilities probed = Capabilities.empty();
    resources.add(probed.follow(cluster, () -> {}, this::beatNow, onFatal));
    InstallReconciler installs =
        resources.add(
            new InstallReconciler(
                packages, () -> desiredInstalls(agents), clock, cluster.pace(), this::beatNow));
    WorkerSandboxes sandboxes =
        resources.add(
            new WorkerSandboxes(
                settings,
                engine,
                Ids.digest(directory.toString()),
                agents::descriptors,
                this::beatNow));
    Optional<EgressProxy> egress =
        Optional.ofNullable(settings.setup().sandbox().egress())
            .map(rules -> resources.add(EgressProxy.start(rules, directory.resolve("egress"))));
    DelegationTokens tokens = new DelegationTokens(settings.setup().gatewayUrl(), this::beatNow);
    Provisioner provisioner =
        new Provisioner(
            settings,
            directory.resolve("homes"),
            agents,
            packages,
            sandboxes,
            settingsLog,
            tokens,
            egress.orElse(null));
    AgentAvailability availability =
        new AgentAvailability(id, agents, packages, installs, provisioner, sandboxes, probed);
    Probes probes =
        resources.add(
            new Probes(
                availability,
                provisioner,
                engine,
                directory.resolve("probes"),
                settings.setup().probeTimeout(),
                clock));
    Logins logins =
        new Logins(
            agents,
            settingsLog,
            settings.keys(),
            engine,
            directory.resolve("logins"),
            workspaces.threads());
    SettingsFollower follower =
        new SettingsFollower(
            settings,
            settingsLog,
            agents,
            installs,
            provisioner,
            sandboxes,
            workspaces,
            this::beatNow);
    follower.start();

    SessionProvisioner provider =
        new SessionProvisioner(id, workspaces, agents, provisioner, tokens, settings.keys());
    Ownerships ownerships = new Ownerships(joined, cluster.pace());
    SessionNetwork.Proxies proxies =
        (session, epoch, listener) ->
            egress.map(proxy -> proxy.host(session, ownerships.of(session, epoch), listener));
    SessionGuard.Factory guards =
        resources.add(
            LimitWatch.start(
                settings.sessionLimits(), id + " " + directory, settings.hidden(), engine));
    SessionChannels.Services channels =
        new SessionChannels.Services(
            resources.add(
                new ChannelHub(
                    () -> joined.join().self().rank(),
                    KafkaFrameWire.on(cluster),
                    settings.keys())),
            new SessionPorts(engine));
    HostedSessions sessions =
        new HostedSessions(
            (session, epoch, open) ->
                new HostedSession(
                    session,
                    epoch,
                    open,
                    id,
                    log,
                    blobs,
                    workspaces,
                    provider,
                    settings.keys(),
                    engine,
                    settings.sessionOutputBytes(),
                    guards,
                    proxies,
                    channels,
                    clock),
            tokens,
            ownerships);
    DiskReport disk =
        resources.add(
            new DiskReport(
                workspaces, settings.retention(), sessions::isHosting, clock, this::beatNow));
    Consumer<WorkerRequest.Reply> reply =
        answer -> replies.send(cluster.topics().replies(), answer.id(), Json.bytes(answer));
    RunningRequests running = runningRequests(workspaces, sessions, provider, log, reply);
    CompletableFuture<DrainSwitch> drainSwitch =
        joined.thenApply(self -> new DrainSwitch(self, sessions));
    // Orders may follow the first heartbeat at once, so the inbox is open before it.
    followInbox(
        sessions,
        new RequestHandler(workspaces, provider, sessions, running, probes, logins, disk, reply),
        drainSwitch,
        reply);
    Membership membership =
        resources.add(
            Membership.joinAsWorker(
                cluster,
                id,
                () -> report(follower, availability, sessions, disk),
                resources.add(BlobStoreId.watch(blobs.store()))));
    joined.complete(membership);
    membership.start((from, fleet) -> tokens.observe(fleet), onFatal);
    resources.add(sessions);
    resources.add(running);
    resources.add(drainSwitch.join()::shutDown);
    return new Worker(resources, sessions, running, membership, drainSwitch.join());
  }

  private RunningRequests runningRequests(
      Workspaces workspaces,
      HostedSessions sessions,
      SessionProvisioner provider,
      SessionLog log,
      Consumer<WorkerRequest.Reply> replies) {
    workspaces.clearReads();
    RewindRequests rewinds = new RewindRequests(workspaces, sessions, provider, settings.keys());
    RunningRequests running =
        new RunningRequests(
            settings.id(),
            question ->
                question instanceof WorkerRequest.Rewind rewind
                    ? rewinds.start(rewind)
                    : workspaces.answer(
                        question,
                        () ->
                            provider.commandEnvironmentOf(
                                question.site().session(),
                                question.site().owner(),
                                question.site().settings(),
                                Secrets.NONE),
                        () -> sessions.activityOf(question.site().session())),
            log,
            replies,
            settings.workspaces().timeout(),
            clock);
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-requests"));
    resources.add(timer::shutdownNow);
    cluster
        .pace()
        .repeat(
            timer,
            RunningRequests.TICK,
            () -> {
              running.tick();
              if (!running.isIdle()) {
                cluster.pace().wake();
              }
            });
    return running;
  }

  private void followInbox(
      HostedSessions sessions,
      RequestHandler requests,
      CompletableFuture<DrainSwitch> drainSwitch,
      Consumer<WorkerRequest.Reply> replies) {
    CompletableFuture<Inbox> inbox =
        joined.thenCombine(
            drainSwitch,
            (self, drain) ->
                new Inbox(
                    self.self().rank(),
                    self::acceptsOrderFrom,
                    sessions::route,
                    request -> {
                      if (request.task() instanceof WorkerRequest.Drain) {
                        drain.drain();
                      } else if (request.task() instanceof WorkerRequest.Undrain) {
                        replies.accept(drain.undrain(request.id()));
                      } else {
                        requests.run(request);
                      }
                    }));
    resources.add(
        TopicReader.follow(
            cluster,
            cluster.topics().inbox(settings.id()),
            false,
            records -> cluster.await(inbox).accept(records),
            onFatal));
  }

  private WorkerReport report(
      SettingsFollower follower,
      AgentAvailability availability,
      HostedSessions sessions,
      DiskReport disk) {
    WorkerReport.WorkerSetup workerSetup = follower.workerSetup();
    return new WorkerReport(
        settings.labels(),
        settings.slots(),
        availability.all(),
        sessions.report(),
        List.copyOf(settings.workspaces().credentials().keySet()),
        disk.paths(),
        disk.leftovers(),
        workerSetup);
  }

  private List<InstallReconciler.Desired> desiredInstalls(Agents agents) {
    return agents.stored().installsOn(settings.id()).values().stream()
        .map(
            request ->
                new InstallReconciler.Desired(
                    request, agents.descriptorOf(request.agent()).orElse(null)))
        .toList();
  }

  /** Sends a heartbeat ahead of its time, because the report has changed. */
  private void beatNow() {
    joined.thenAccept(Membership::beatNow);
  }
}
