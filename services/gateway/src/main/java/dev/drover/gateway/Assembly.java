package dev.drover.gateway;

import dev.drover.gateway.access.Credentials;
import dev.drover.gateway.access.SessionTokens;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.Orphans;
import dev.drover.gateway.fanout.Fanout;
import dev.drover.gateway.monitor.Monitor;
import dev.drover.gateway.monitor.Vitals;
import dev.drover.gateway.policy.Referee;
import dev.drover.gateway.replica.EventPage;
import dev.drover.gateway.replica.EventRange;
import dev.drover.gateway.replica.Replica;
import dev.drover.gateway.retention.Janitor;
import dev.drover.gateway.service.CatalogWatchers;
import dev.drover.gateway.service.Commands;
import dev.drover.gateway.service.Directory;
import dev.drover.gateway.service.Guard;
import dev.drover.gateway.service.Operation;
import dev.drover.gateway.service.Queries;
import dev.drover.gateway.service.Removals;
import dev.drover.gateway.service.Service;
import dev.drover.gateway.service.Takeover;
import dev.drover.gateway.service.Watchers;
import dev.drover.gateway.service.Workspaces;
import dev.drover.gateway.setup.RemoteRegistry;
import dev.drover.gateway.setup.Setup;
import dev.drover.gateway.trace.Inspector;
import dev.drover.gateway.webhook.Herald;
import dev.drover.gateway.webhook.Webhooks;
import dev.drover.model.SessionId;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes the parts that live on the event loop, and ties them together. Use it there. */
final class Assembly {
  private static final int CATCH_UP_EVENTS = 1000;
  private static final int CATCH_UP_BYTES = 256 * 1024;

  final Controller controller;

  private final GatewaySettings settings;
  private final Context context;
  private final Links links;
  private final Replica replica;
  private final Blobs blobs;
  private final Resources resources;
  private final Poller poller;
  private final Directory directory;
  private final Fanout fanout;
  private final Queries queries;

  /** {@code resources} takes the parts that have to be closed. */
  Assembly(
      GatewaySettings settings, Context context, Links links, Blobs blobs, Resources resources) {
    this.settings = settings;
    this.context = context;
    this.links = links;
    this.replica = links.replica();
    this.blobs = blobs;
    this.resources = resources;
    poller = new Poller(context.owner());
    controller =
        new Controller(
            settings.id(),
            context,
            replica,
            links.couriers(),
            settings.idleTimeout(),
            settings.prices());
    directory = new Directory(controller, links.capabilities().catalog());
    fanout = new Fanout(this::history);
    queries = new Queries(replica, fanout, directory, settings.prices());
  }

  /** Sets everything going, and returns what the faces call. */
  Service start(Path data, Fitness fitness, Vitals vitals, Consumer<Throwable> onFatal) {
    Credentials credentials = credentials(fitness);
    Guard guard = guard(credentials, vitals);
    Watchers watchers = new Watchers(queries);
    controller.pauseOutputWhile(vitals::isDiskFull);
    run(guard, guard::tick);
    run(controller, controller::tick);
    // Before the fan-out, which ends a subscription, and its watch, with the session's last event.
    replica.listen(watchers);
    replica.listen(fanout);

    Setup setup = setup(data);
    Commands commands = new Commands(replica, queries, directory, setup::vet, settings.limits());
    Workspaces workspaces =
        new Workspaces(context, queries, commands, directory, links.couriers(), blobs);
    Removals removals =
        new Removals(context, replica, commands, directory, links.couriers(), blobs, poller);
    Herald herald = herald(onFatal);

    Map<String, Operation> operations = new HashMap<>();
    Stream.of(
            setup.operations(),
            credentials.operations(),
            new Takeover(
                    context,
                    links.cluster(),
                    replica,
                    queries,
                    commands,
                    directory,
                    workspaces,
                    poller)
                .operations(),
            new Inspector(settings.id(), context, links.cluster(), replica, queries).operations(),
            new Webhooks(context, replica, links.settings(), settings.keys(), herald).operations(),
            monitor(fitness, vitals, herald, setup).operations())
        .forEach(operations::putAll);
    startUpkeep(removals);
    return new Service(
        links.membership().self(),
        commands,
        queries,
        directory,
        operations,
        new CatalogWatchers(directory),
        workspaces,
        removals,
        watchers,
        this::info,
        guard);
  }

  private Credentials credentials(Fitness fitness) {
    return new Credentials(
        context,
        links.settings(),
        settings.token(),
        settings.publicUrl(),
        settings.access().oidc(),
        fitness::isInTouch);
  }

  private Guard guard(Credentials credentials, Vitals vitals) {
    return new Guard(
        queries,
        new SessionTokens(credentials, replica, controller::fleet, poller),
        settings.limits(),
        vitals::checkRoom);
  }

  private Setup setup(Path data) {
    return new Setup(
        context,
        links.settings(),
        directory,
        links.couriers(),
        new RemoteRegistry(
            settings.setup().registry(), data.resolve("registry.json"), Instant::now),
        settings.keys(),
        settings.setup().onboardingRequired(),
        poller);
  }

  private Herald herald(Consumer<Throwable> onFatal) {
    Herald herald =
        new Herald(
            context,
            links.cluster(),
            links.sender(),
            replica,
            links.settings(),
            settings.keys(),
            controller::duty,
            onFatal);
    run(herald, herald::tick);
    return resources.add(herald);
  }

  private Monitor monitor(Fitness fitness, Vitals vitals, Herald herald, Setup setup) {
    Monitor monitor =
        new Monitor(
            settings,
            context,
            replica,
            fanout,
            directory,
            vitals,
            this::isOnDuty,
            fitness::problem);
    monitor.gauge(
        "drover.webhook.longest.wait.seconds",
        "Of the webhooks' messages that are pending now",
        () -> herald.longestWait().toSeconds());
    monitor.problem("keyset_mismatch", setup::keysetProblem);
    return resources.add(monitor);
  }

  /** What no request asks for: policies' rulings, the end of orphans, and retention. */
  private void startUpkeep(Removals removals) {
    Referee referee = new Referee(context, replica, links.settings(), this::isOnDuty);
    run(referee, referee::tick);
    Orphans orphans = new Orphans(replica, this::isOnDuty);
    run(orphans, orphans::tick);
    resources.add(
        new Janitor(
            settings.retention(),
            context,
            links.cluster(),
            links.sender(),
            replica,
            blobs,
            controller::duty,
            removals));
  }

  /** Parts hear of a change in the order of these calls. */
  private void run(Replica.Listener part, Runnable tick) {
    replica.listen(part);
    context.owner().setPeriodic(Controller.TICK.toMillis(), id -> tick.run());
  }

  private boolean isOnDuty(SessionId session) {
    return controller.duty().covers(session);
  }

  private Future<EventPage> history(SessionId session, long cursor) {
    EventRange range =
        new EventRange(cursor, Long.MAX_VALUE, CATCH_UP_EVENTS, false, true, CATCH_UP_BYTES);
    return replica.queryStored(store -> store.events(session, range));
  }

  private Service.Info info() {
    return new Service.Info(
        settings.version(),
        settings.id(),
        fanout.subscriptions(),
        replica.skipped(),
        queries.demand());
  }
}
