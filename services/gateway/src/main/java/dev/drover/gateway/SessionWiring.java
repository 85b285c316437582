package dev.drover.gateway;

import dev.drover.gateway.access.AccessGuard;
import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.automations.AutomationWiring;
import dev.drover.gateway.batches.BatchWiring;
import dev.drover.gateway.channels.ChannelAdmission;
import dev.drover.gateway.channels.Channels;
import dev.drover.gateway.control.LongRequests;
import dev.drover.gateway.face.remoteagent.TetheredSessions;
import dev.drover.gateway.imports.Imports;
import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.pullrequests.PullRequestWiring;
import dev.drover.gateway.pullrequests.PullRequests;
import dev.drover.gateway.sessions.Admission;
import dev.drover.gateway.sessions.CommandRulings;
import dev.drover.gateway.sessions.EventQueries;
import dev.drover.gateway.sessions.Forks;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionControls;
import dev.drover.gateway.sessions.SessionCreation;
import dev.drover.gateway.sessions.SessionDeletion;
import dev.drover.gateway.sessions.SessionQuota;
import dev.drover.gateway.sessions.SettingsUpdates;
import dev.drover.gateway.sessions.TeamAdmission;
import dev.drover.gateway.sessions.WorkspaceAdmission;
import dev.drover.gateway.setup.Setup;
import dev.drover.gateway.tasks.ChildTasks;
import dev.drover.gateway.tasks.OutputSchemas;
import dev.drover.gateway.tasks.TaskCreation;
import dev.drover.gateway.tasks.TaskResults;
import dev.drover.gateway.tasks.Tasks;
import dev.drover.gateway.turns.TurnQueries;
import dev.drover.gateway.users.Profiles;
import dev.drover.gateway.users.Removals;
import dev.drover.gateway.users.UserDirectory;
import dev.drover.gateway.workspace.Diffs;
import dev.drover.gateway.workspace.FileEdits;
import dev.drover.gateway.workspace.Publications;
import dev.drover.gateway.workspace.Rebases;
import dev.drover.gateway.workspace.RequestControls;
import dev.drover.gateway.workspace.Rewinder;
import dev.drover.gateway.workspace.Workspaces;
import dev.drover.model.Incarnation;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.channel.KafkaFrameWire;
import dev.drover.platform.inbox.WorkerRequest;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Makes all that writes to sessions: their commands, workspaces, channels, tasks, batches and pull
 * requests.
 */
final class SessionWiring {
  private static final Duration REPEAT_REQUESTS = Duration.ofSeconds(5);

  private final CoreParts core;

  SessionWiring(CoreParts core) {
    this.core = core;
  }

  /** What the rest of the gateway needs of {@link #start}. */
  record SessionParts(
      TetheredSessions tethered, TaskResults results, AutomationWiring.Parts forAutomations) {}

  /** Makes all but the channels. */
  SessionParts start(
      AccessGuard guard,
      Consumer<Throwable> onFatal,
      Setup setup,
      TeamAdmission teams,
      CommandRulings rulings) {
    Admission admission = new Admission(core.settings.limits(), core.settings.prices(), core.clock);
    SessionQuota quota = new SessionQuota(core.replica, core.settings.limits().sessionsPerUser());
    WorkspaceAdmission places =
        new WorkspaceAdmission(
            core.context.owner(),
            core.controller::fleet,
            core.kafka.settings()::current,
            core.kafka.messenger(),
            WorkerRequest.CheckWorkspace.PATIENCE);
    SessionCreation creation =
        core.feature(
            new SessionCreation(
                core.replica,
                core.writer,
                core.queries,
                core.directory,
                admission,
                quota,
                setup::vet,
                places,
                teams));
    SessionCommands commands =
        core.feature(
            new SessionCommands(
                core.sessions,
                core.writer,
                core.directory,
                admission,
                creation,
                teams,
                core.settings.keys()));
    SettingsUpdates updates =
        core.feature(
            new SettingsUpdates(
                core.sessions, core.writer, core.queries, creation, core.directory, teams));
    core.feature(
        new SessionControls(core.sessions, core.writer, core.directory, admission, teams, updates));
    Forks forks =
        core.feature(
            new Forks(
                core.context,
                core.kafka.cluster(),
                core.blobs,
                core.sessions,
                creation,
                updates,
                admission,
                teams));
    UserDirectory users = userFeatures(commands);
    core.feature(new EventQueries(core.replica, core.sessions));
    core.feature(new TurnQueries(core.replica, core.sessions));
    core.feature(
        new Imports(
            core.context,
            core.replica,
            core.blobs,
            creation,
            core.queries,
            core.writer,
            core.directory,
            core.settings.importable(),
            core.clock));

    LongRequests requests =
        new LongRequests(
            core.context.owner(),
            core.kafka.messenger(),
            core.clock,
            REPEAT_REQUESTS,
            core.resultBlobs::releaseUnclaimed);
    core.kafka.messenger().observe(requests::onReply);
    core.feature(
        new RequestControls(core.sessions, core.directory, core.kafka.messenger(), requests));
    Workspaces workspaces =
        core.feature(
            new Workspaces(
                core.context,
                core.sessions,
                core.directory,
                core.kafka.messenger(),
                requests,
                core.blobs,
                core.resultBlobs));
    core.feature(
        new FileEdits(
            core.context,
            core.replica,
            core.sessions,
            core.writer,
            workspaces,
            core.blobs,
            core.poller));
    core.feature(
        new Rewinder(
            core.context,
            core.kafka.cluster(),
            core.replica,
            core.sessions,
            core.writer,
            workspaces,
            core.blobs,
            core.poller));
    Diffs diffs =
        core.feature(
            new Diffs(core.context, core.replica, workspaces, core.blobs, core.resultBlobs));
    core.feature(new Rebases(core.replica, core.writer, workspaces, commands, core.clock));
    Publications publications = new Publications(core.replica, core.writer, workspaces);
    PullRequests pullRequests = pullRequests(commands, publications, workspaces, onFatal);

    OutputSchemas schemas = new OutputSchemas(core.context);
    TaskResults results =
        new TaskResults(
            core.context,
            core.replica,
            core.queries,
            diffs,
            core.blobs,
            core.settings.prices(),
            schemas);
    TaskCreation tasks =
        new TaskCreation(
            core.context,
            creation,
            core.directory,
            new ChildTasks(core.replica, core.sessions, creation, core.directory, rulings),
            schemas,
            core.blobs);
    core.replica.listen(
        core.feature(new Tasks(core.context, core.sessions, tasks, commands, results)));

    BatchWiring batches =
        batches(
            new BatchWiring.Parts(
                core.sessions,
                creation,
                tasks,
                results,
                forks,
                places,
                diffs,
                pullRequests,
                workspaces::release,
                core.directory.upgradeGate(),
                guard::checkBlobs),
            onFatal);
    new UpkeepWiring(core)
        .start(
            core.feature(
                new SessionDeletion(
                    core.replica,
                    core.sessions,
                    commands,
                    core.writer,
                    core.poller,
                    batches::beforeDeletion,
                    workspaces::erase)),
            batches);
    return new SessionParts(
        new TetheredSessions(core.kafka.membership().self(), creation, core.sessions, commands),
        results,
        new AutomationWiring.Parts(
            core.sessions,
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
            core.forges,
            users::roleOf,
            core.settings.prices(),
            core.directory.upgradeGate(),
            guard::checkBlobs));
  }

  Channels channels(TeamAdmission teams, StreamPermits permits) {
    Incarnation self = core.kafka.membership().self();
    ChannelHub hub =
        core.resources.add(
            new ChannelHub(
                self::rank, KafkaFrameWire.on(core.kafka.cluster()), core.settings.keys()));
    Channels channels =
        new Channels(
            core.context,
            self,
            core.replica,
            core.sessions,
            core.writer,
            new ChannelAdmission(
                core.kafka.settings()::current, teams, core.settings.keys(), core.clock),
            core.queries::view,
            hub,
            permits);
    core.replica.listen(channels);
    return core.feature(channels);
  }

  private PullRequests pullRequests(
      SessionCommands commands,
      Publications publications,
      Workspaces workspaces,
      Consumer<Throwable> onFatal) {
    PullRequestWiring wiring =
        core.resources.add(
            new PullRequestWiring(
                core.context,
                core.opener(core.kafka.cluster().topics().pullRequests(), onFatal),
                new PullRequestWiring.Parts(
                    core.replica,
                    core.kafka.settings(),
                    core.writer,
                    commands,
                    publications,
                    core.forges,
                    core.directory.upgradeGate(),
                    core.controller::owns,
                    core.blobs,
                    core.settings.prices(),
                    core.settings.publicUrl(),
                    core.settings.pollInterval()),
                workspaces,
                core.clock,
                core.faults));
    core.run(wiring, wiring::tick);
    core.waker.watch(wiring::hasWorkBefore);
    core.feature(wiring.queries());
    return core.feature(wiring.pullRequests());
  }

  private BatchWiring batches(BatchWiring.Parts parts, Consumer<Throwable> onFatal) {
    BatchWiring batches =
        new BatchWiring(
            core.context,
            core.opener(core.kafka.cluster().topics().batches(), onFatal),
            core.replica,
            core.kafka.settings(),
            parts,
            core.controller::owns,
            core.settings.prices(),
            core.settings.retention().events(),
            core.clock,
            core.faults);
    core.features.addAll(batches.features());
    core.run(batches, batches::tick);
    core.waker.watch(time -> batches.hasWork());
    return core.resources.add(batches);
  }

  private UserDirectory userFeatures(SessionCommands commands) {
    core.feature(new Profiles(core.context, core.kafka.settings()));
    UserDirectory users =
        core.feature(
            new UserDirectory(core.context, core.kafka.settings(), core.replica, core.clock));
    core.feature(
        new Removals(
            core.context, core.kafka.settings(), core.replica, commands, users, core.clock));
    return users;
  }
}
