package dev.drover.gateway;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.access.Credentials;
import dev.drover.gateway.access.SessionTokens;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.Couriers;
import dev.drover.gateway.control.Orphans;
import dev.drover.gateway.fanout.Fanout;
import dev.drover.gateway.monitor.Monitor;
import dev.drover.gateway.monitor.Vitals;
import dev.drover.gateway.policy.Referee;
import dev.drover.gateway.remoteagent.LogFiles;
import dev.drover.gateway.replica.Change;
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
import dev.drover.model.DroverException;
import dev.drover.model.Incarnation;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Membership;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The gateway service. It starts in two steps, so that a taken port is found at once and probes are
 * answered while the log is being read: {@link #listen}, then {@link #start}.
 */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
  private static final int CATCH_UP_EVENTS = 1000;
  private static final int CATCH_UP_BYTES = 256 * 1024;

  private final GatewaySettings settings;
  private final Blobs blobs;
  private final Resources resources = new Resources();
  private final Vertx vertx;
  private final Context context;
  private final Poller poller;
  private final Fitness fitness = new Fitness();
  private final Promise<Service> service = Promise.promise();

  private int port;
  private @Nullable Vitals vitals;

  private Gateway(GatewaySettings settings, Blobs blobs) {
    this.settings = settings;
    this.blobs = blobs;
    this.vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    this.context = vertx.getOrCreateContext();
    this.poller = new Poller(vertx);
    context.exceptionHandler(failure -> LOG.error("A task on the event loop failed", failure));
    resources.add(() -> vertx.close().await(10, TimeUnit.SECONDS));
  }

  /** Binds the port. Until {@link #start} returns, everything but the probes answers 503. */
  public static Gateway listen(GatewaySettings settings, Blobs blobs) {
    Gateway gateway = new Gateway(settings, blobs);
    try {
      Listener listener =
          new Listener(gateway.vertx, settings, blobs, gateway::service, gateway::checkReady);
      gateway.port = gateway.onLoop(listener::listen);
      return gateway;
    } catch (RuntimeException e) {
      gateway.close();
      throw e;
    }
  }

  public int port() {
    return port;
  }

  /**
   * Blocks until the log is read and requests are served.
   *
   * @param awaitWorker also wait until a worker can run a session
   * @param onFatal hears why the gateway cannot go on
   */
  public void start(
      Cluster cluster, Path directory, boolean awaitWorker, Consumer<Throwable> onFatal) {
    Topics topics = cluster.topics();
    cluster.ensure(
        topics.events(),
        topics.members(),
        topics.capabilities(),
        topics.settings(),
        topics.snapshots(),
        topics.replies());
    Capabilities capabilities = Capabilities.empty();
    resources.add(
        capabilities.mirror(
            cluster,
            () -> context.runOnContext(ignored -> tellCatalogWatchers()),
            () -> {},
            onFatal));
    Consumer<Change> logFiles =
        settings
            .remoteAgent()
            .logDirectory()
            .<Consumer<Change>>map(LogFiles::new)
            .orElse(change -> {});
    Replica replica =
        resources.add(new Replica(context, cluster, directory, blobs, logFiles, onFatal));
    Sender orders = resources.add(cluster.lossySender("orders"));
    Couriers couriers = new Couriers(context, orders, topics);
    resources.add(couriers.listen(cluster, onFatal));
    SettingsLog settingsLog = resources.add(new SettingsLog(cluster, orders, onFatal));
    // It joins only now, so that it is given no duty while it is still catching up.
    Membership membership =
        resources.add(Membership.joinAsGateway(cluster, settings.id(), settings.urlOn(port)));

    onLoop(
        () -> {
          Controller controller =
              new Controller(
                  settings.id(),
                  context,
                  replica,
                  couriers,
                  settings.idleTimeout(),
                  settings.prices());
          Directory agents = new Directory(controller, capabilities.catalog());
          RemoteRegistry registry =
              new RemoteRegistry(
                  settings.setup().registry(), directory.resolve("registry.json"), Instant::now);
          Setup setup =
              new Setup(
                  context,
                  settingsLog,
                  agents,
                  couriers,
                  registry,
                  settings.keys(),
                  settings.setup().onboardingRequired(),
                  poller);
          Herald herald =
              resources.add(
                  new Herald(
                      context,
                      cluster,
                      orders,
                      replica,
                      settingsLog,
                      settings.keys(),
                      controller::duty,
                      onFatal));
          replica.listen(herald);
          vertx.setPeriodic(Controller.TICK.toMillis(), id -> herald.tick());
          Service application =
              assemble(
                  resources.add(
                      new Vitals(context, directory, settings.limits().freeDiskBytes(), blobs)),
                  cluster,
                  settingsLog,
                  replica,
                  controller,
                  couriers,
                  agents,
                  setup,
                  herald,
                  membership.self());
          resources.add(
              new Janitor(
                  settings.retention(),
                  context,
                  cluster,
                  orders,
                  replica,
                  blobs,
                  controller::duty,
                  application.removals()));
          Referee referee =
              new Referee(
                  context, replica, settingsLog, session -> controller.duty().covers(session));
          replica.listen(referee);
          vertx.setPeriodic(Controller.TICK.toMillis(), id -> controller.tick());
          vertx.setPeriodic(Controller.TICK.toMillis(), id -> referee.tick());

          Orphans orphans = new Orphans(replica, session -> controller.duty().covers(session));
          replica.listen(orphans);
          vertx.setPeriodic(Controller.TICK.toMillis(), id -> orphans.tick());
          replica.halted().onSuccess(why -> halt(why, membership));
          membership.start(
              (from, fleet) ->
                  context.runOnContext(
                      ignored -> {
                        fitness.onHeartbeat();
                        controller.onHeartbeat(from, fleet);
                        tellCatalogWatchers();
                      }),
              onFatal);
          return poller
              .holdsWithin(
                  () ->
                      isFleetKnown(controller.fleet())
                          && (!awaitWorker || application.directory().isComplete()),
                  Cluster.PATIENCE)
              .compose(
                  ready ->
                      ready
                          ? Future.succeededFuture(application)
                          : Future.<Service>failedFuture(
                              new DroverException(
                                  "kafka_unreachable",
                                  "No heartbeats are coming through Kafka. Check the brokers.")))
              .onSuccess(service::complete);
        });
  }

  @Override
  public void close() {
    resources.close();
  }

  private Service assemble(
      Vitals watched,
      Cluster cluster,
      SettingsLog settingsLog,
      Replica replica,
      Controller controller,
      Couriers couriers,
      Directory directory,
      Setup setup,
      Herald herald,
      Incarnation self) {
    vitals = watched;
    controller.pauseOutputWhile(watched::isDiskFull);
    Fanout fanout =
        new Fanout(
            (session, cursor) -> {
              EventRange range =
                  new EventRange(
                      cursor, Long.MAX_VALUE, CATCH_UP_EVENTS, false, true, CATCH_UP_BYTES);
              return replica.queryStored(store -> store.events(session, range));
            });
    Queries queries = new Queries(replica, fanout, directory, settings.prices());
    Watchers watchers = new Watchers(queries);
    Credentials credentials =
        new Credentials(
            context,
            settingsLog,
            settings.token(),
            settings.publicUrl(),
            settings.access().oidc(),
            fitness::isInTouch);
    Guard guard =
        new Guard(
            queries,
            new SessionTokens(credentials, replica, controller::fleet, poller),
            settings.limits(),
            watched::checkRoom);
    vertx.setPeriodic(Controller.TICK.toMillis(), id -> guard.tick());
    replica.listen(guard);
    replica.listen(controller);
    // Before the fan-out, which ends a subscription, and its watch, with the session's last event.
    replica.listen(watchers);
    replica.listen(fanout);
    Commands commands = new Commands(replica, queries, directory, setup::vet, settings.limits());
    Workspaces workspaces = new Workspaces(context, queries, commands, directory, couriers, blobs);
    Map<String, Operation> operations = new HashMap<>(setup.operations());
    operations.putAll(
        new Takeover(context, cluster, replica, queries, commands, directory, workspaces, poller)
            .operations());
    operations.putAll(
        new Inspector(settings.id(), context, cluster, replica, queries).operations());
    operations.putAll(credentials.operations());
    operations.putAll(
        new Webhooks(context, replica, settingsLog, settings.keys(), herald).operations());
    operations.putAll(
        resources
            .add(
                new Monitor(
                    settings,
                    context,
                    replica,
                    fanout,
                    directory,
                    watched,
                    session -> controller.duty().covers(session),
                    fitness::problem))
            .operations());
    return new Service(
        self,
        commands,
        queries,
        directory,
        operations,
        new CatalogWatchers(directory),
        workspaces,
        new Removals(context, replica, commands, directory, couriers, blobs, poller),
        watchers,
        () ->
            new Service.Info(
                settings.version(),
                settings.id(),
                fanout.subscriptions(),
                replica.skipped(),
                queries.demand()),
        guard);
  }

  private void tellCatalogWatchers() {
    if (service.future().isComplete()) {
      service().catalogWatchers().look();
    }
  }

  private static boolean isFleetKnown(Fleet fleet) {
    return !fleet.members().isEmpty();
  }

  private void halt(DroverException why, Membership membership) {
    LOG.error(why.getMessage());
    fitness.halt(why);
    membership.announceLeaving();
  }

  private Service service() {
    if (!service.future().isComplete()) {
      throw new DroverException("not_ready", "The gateway is starting. Try again in a moment.");
    }
    return service.future().result();
  }

  private void checkReady() {
    service();
    fitness
        .problem()
        .ifPresent(
            why -> {
              throw why;
            });
    requireNonNull(vitals).checkRoom();
  }

  /** Runs on the event loop, and blocks this thread for the result. */
  private <T> T onLoop(Supplier<Future<T>> task) {
    return Service.attemptOn(context, task).await();
  }
}
