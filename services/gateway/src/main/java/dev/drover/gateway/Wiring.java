package dev.drover.gateway;

import dev.drover.gateway.access.AccessGuard;
import dev.drover.gateway.access.Authenticator;
import dev.drover.gateway.access.Credentials;
import dev.drover.gateway.access.RateLimiter;
import dev.drover.gateway.access.SessionTokens;
import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.automations.AutomationTopic;
import dev.drover.gateway.automations.AutomationWiring;
import dev.drover.gateway.channels.Channels;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.mcp.Mcp;
import dev.drover.gateway.face.remoteagent.RemoteAgentRpc;
import dev.drover.gateway.fleet.WorkerViews;
import dev.drover.gateway.fleet.Workers;
import dev.drover.gateway.ledger.LedgerKeeper;
import dev.drover.gateway.monitor.StorageHealth;
import dev.drover.gateway.policy.Rulings;
import dev.drover.gateway.reports.Exporter;
import dev.drover.gateway.reports.GatewayInfo;
import dev.drover.gateway.reports.Reports;
import dev.drover.gateway.reports.Traces;
import dev.drover.gateway.sessions.CommandRulings;
import dev.drover.gateway.sessions.TeamAdmission;
import dev.drover.gateway.setup.RemoteRegistry;
import dev.drover.gateway.setup.Setup;
import dev.drover.gateway.stream.SessionWatchers;
import dev.drover.gateway.tasks.TaskResults;
import dev.drover.gateway.teams.Teams;
import dev.drover.gateway.webhook.WebhookDispatcher;
import dev.drover.gateway.webhook.Webhooks;
import dev.drover.platform.blobs.UploadLedger;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Makes the parts that live on the event loop, and ties them together. Use it there. */
final class Wiring {

  private final CoreParts core;

  Wiring(CoreParts core) {
    this.core = core;
  }

  /** Sets everything going, and returns what the faces call. */
  Backends start(
      Path data, LogHealth logHealth, StorageHealth storage, Consumer<Throwable> onFatal) {
    Credentials credentials = credentials(logHealth);
    core.features.addAll(credentials.features());
    Authenticator authenticator =
        new SessionTokens(credentials, core.replica, core.controller::fleet, core.poller);
    StreamPermits permits = new StreamPermits(authenticator, core.faults);
    SessionWatchers watchers = new SessionWatchers(core.queries::view, core.faults);
    core.controller.pauseOutputWhile(storage::isDiskFull);
    core.run(permits, permits::tick);
    // Before the controller, which decides on what it counts.
    LedgerKeeper ledgerKeeper = ledgerKeeper(onFatal);
    core.run(core.controller, core.controller::tick);
    core.run(core.waker, core.waker::tick);
    core.waker.watch(core.controller::hasWorkBefore);
    core.waker.watch(permits::hasWorkBefore);
    // Before the fan-out, which ends a subscription, and its watch, with the session's last event.
    core.replica.listen(watchers);
    core.replica.listen(core.fanout);
    core.directory
        .catalog()
        .planUsage()
        .follow(core.replica, core.catalogWatchers::look, core.faults);

    Setup setup = setup(data);
    core.features.addAll(setup.features());
    AccessGuard guard = guard(authenticator, storage);
    CommandRulings rulings =
        new CommandRulings(core.context, core.kafka.settings(), new Rulings(core.faults));
    TeamAdmission teams =
        new TeamAdmission(core.kafka.settings(), ledgerKeeper, core.directory, rulings);
    SessionWiring sessionWiring = new SessionWiring(core);
    SessionWiring.SessionParts parts = sessionWiring.start(guard, onFatal, setup, teams, rulings);
    Channels channels = sessionWiring.channels(teams, permits);
    core.feature(new Teams(core.context, core.kafka.settings(), ledgerKeeper, core.directory));
    reportFeatures();
    core.feature(new Workers(core.directory, core.replica, core.kafka.messenger(), core.poller));
    core.feature(
        new WorkerViews(
            core.controller::fleet,
            core.directory,
            core.replica,
            core.settings.keys(),
            core.clock));
    AutomationTopic automationTopic =
        core.resources.add(
            new AutomationTopic(
                core.context,
                core.opener(core.kafka.cluster().topics().automations(), onFatal),
                core.kafka.settings(),
                core.clock,
                core.faults));
    WebhookDispatcher dispatcher = dispatcher(parts.results(), automationTopic, onFatal);
    AutomationWiring automations = automations(automationTopic, parts.forAutomations(), dispatcher);
    core.feature(
        new Webhooks(
            core.context,
            core.replica,
            core.kafka.settings(),
            core.settings.keys(),
            dispatcher,
            core.clock));
    core.feature(
        new MonitorWiring(core).monitor(logHealth, storage, dispatcher, setup, automations));

    OperationRunner runner =
        new OperationRunner(guard, permits, core.audit, core.features, core.waker::readyFor);
    runner.checkHandlers(ApiTable.all());
    Streams streams =
        new Streams(
            runner,
            permits,
            core.fanout,
            watchers,
            core.catalogWatchers,
            core.settings.limits().subscriptions());
    return new Backends(
        authenticator,
        credentials,
        runner,
        streams,
        channels,
        new Mcp(
            core.settings.version(),
            core.context.owner(),
            runner,
            core.sessions,
            core.directory,
            core.blobs),
        automations.deliveries(),
        new RemoteAgentRpc(
            core.context.owner(),
            runner,
            streams,
            parts.tethered(),
            core.directory,
            core.queries::placedSessionsOf,
            core.blobs,
            new UploadLedger(
                core.blobs.store(), core.settings.limits().uploadBytesPerDay(), core.clock),
            core.settings.remoteAgent()::agentFor));
  }

  private AutomationWiring automations(
      AutomationTopic topic, AutomationWiring.Parts parts, WebhookDispatcher webhooks) {
    AutomationWiring automations =
        new AutomationWiring(
            core.context,
            topic,
            core.replica,
            core.kafka.settings(),
            core.settings.keys(),
            parts,
            webhooks::announce,
            core.controller::owns,
            core.settings.publicUrl(),
            core.clock,
            core.faults);
    core.features.addAll(automations.features());
    core.run(automations, automations::tick);
    core.waker.watch(automations::hasWorkBefore);
    // A delivery passes no operation's runner, which is what ends a rest for other requests.
    topic.listen(core.kafka.cluster().pace()::wake);
    return automations;
  }

  private void reportFeatures() {
    core.feature(new Reports(core.replica, core.settings.prices()));
    core.feature(
        new Exporter(core.context, core.replica, core.sessions, core.blobs, core.resultBlobs));
    core.feature(
        new Traces(core.context, core.kafka.cluster(), core.blobs, core.replica, core.sessions));
    core.feature(
        new GatewayInfo(core.settings.id(), core.settings.version(), core.replica, core.fanout));
  }

  private Credentials credentials(LogHealth logHealth) {
    return new Credentials(
        core.context,
        core.kafka.settings(),
        core.settings.token(),
        core.settings.publicUrl(),
        core.settings.access().oidc(),
        logHealth::isInTouch,
        core.audit,
        core.clock);
  }

  private AccessGuard guard(Authenticator authenticator, StorageHealth storage) {
    RateLimiter rateLimiter = new RateLimiter(core.settings.limits().requestsPerMinute());
    core.repeat(rateLimiter::forgetTheIdle);
    return new AccessGuard(
        core.sessions, authenticator, rateLimiter, core.audit, storage::checkRoom);
  }

  private Setup setup(Path data) {
    return new Setup(
        core.context,
        core.kafka.settings(),
        core.directory,
        core.kafka.messenger(),
        new RemoteRegistry(
            core.settings.setup().registry(), data.resolve("registry.json"), core.clock),
        core.settings.keys(),
        core.settings.setup().onboardingRequired(),
        core.poller);
  }

  private WebhookDispatcher dispatcher(
      TaskResults results, AutomationTopic automations, Consumer<Throwable> onFatal) {
    WebhookDispatcher dispatcher =
        new WebhookDispatcher(
            core.context,
            core.opener(core.kafka.cluster().topics().deliveries(), onFatal),
            core.replica,
            core.kafka.settings(),
            core.settings.keys(),
            results::resultAt,
            automations::describePause,
            core.controller::owned,
            core.clock,
            core.faults);
    core.run(dispatcher, dispatcher::tick);
    core.waker.watch(dispatcher::hasWorkBefore);
    return core.resources.add(dispatcher);
  }

  private LedgerKeeper ledgerKeeper(Consumer<Throwable> onFatal) {
    LedgerKeeper keeper =
        new LedgerKeeper(
            core.context,
            core.opener(core.kafka.cluster().topics().ledger(), onFatal),
            core.ledger,
            core.replica,
            core.kafka.settings(),
            core.controller::owns,
            core.clock,
            core.faults);
    core.run(keeper, keeper::tick);
    core.waker.watch(time -> keeper.hasUnstored());
    return core.resources.add(keeper);
  }
}
