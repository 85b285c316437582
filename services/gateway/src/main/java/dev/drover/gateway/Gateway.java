package dev.drover.gateway;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.audit.AuditTopic;
import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.WorkerMessenger;
import dev.drover.gateway.face.remoteagent.LogFiles;
import dev.drover.gateway.history.KafkaHistoryLog;
import dev.drover.gateway.log.Replica;
import dev.drover.gateway.loop.EventLoop;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.loop.Poller;
import dev.drover.gateway.loop.SocketLoops;
import dev.drover.gateway.loop.VertxKafka;
import dev.drover.gateway.monitor.StorageHealth;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.StoreWriter;
import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Sender;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Membership;
import dev.drover.platform.settings.SettingsLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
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

  private final GatewaySettings settings;
  private final Blobs blobs;
  private final Resources resources = new Resources();
  private final Vertx vertx;
  private final Context context;
  private final SocketLoops socketLoops;

  private final InstantSource clock = InstantSource.system();
  private final Faults faults = new Faults(clock);
  private final LogHealth logHealth = new LogHealth();
  private final Promise<Backends> backends = Promise.promise();

  private int port;
  private Runnable onCatalogChange = () -> {};
  private @Nullable StorageHealth storage;

  private Gateway(GatewaySettings settings, Blobs blobs) {
    this.settings = settings;
    this.blobs = blobs;
    this.context = EventLoop.start();
    this.vertx = context.owner();

    Futures.onUncaught(context, failure -> faults.report(Gateway.class, null, failure));
    this.socketLoops = resources.add(new SocketLoops(context));
    resources.add(() -> vertx.close().await(10, TimeUnit.SECONDS));
  }

  /** Call it before anything writes to the directory's disk, which a crash may have left full. */
  public static void makeRoomToStart(Path directory) {
    StoreWriter.deleteIfDiskIsClogged(directory);
  }

  /** Binds the port. Until {@link #start} returns, everything but the probes answers 503. */
  public static Gateway listen(GatewaySettings settings, Blobs blobs) {
    Gateway gateway = new Gateway(settings, blobs);
    try {
      PortListener listener =
          new PortListener(
              gateway.vertx,
              settings,
              blobs,
              gateway.clock,
              gateway::backends,
              gateway::checkReady);
      gateway.port = gateway.onLoop(() -> listener.listen(gateway.socketLoops));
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
    KafkaClients kafka = connect(cluster.runBy(new VertxKafka(vertx)), directory, onFatal);
    onLoop(
        () -> {
          logHealth.follow(cluster.pace());
          storage =
              resources.add(
                  new StorageHealth(
                      context,
                      directory,
                      settings.limits().freeDiskBytes(),
                      blobs,
                      cluster.pace()));
          CoreParts parts =
              new CoreParts(settings, context, kafka, blobs, resources, clock, faults);
          Backends started = new Wiring(parts).start(directory, logHealth, storage, onFatal);
          onCatalogChange = parts.catalogWatchers::look;
          join(kafka, parts.controller, onFatal);
          return heartbeatsShow(
                  () ->
                      !parts.controller.fleet().members().isEmpty()
                          && (!awaitWorker || parts.directory.catalog().isComplete()))
              .onSuccess(shown -> backends.complete(started));
        });
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Blocks until the log is read. */
  private KafkaClients connect(Cluster cluster, Path directory, Consumer<Throwable> onFatal) {
    Topics topics = cluster.topics();
    cluster.ensure(topics.madeAtStart(), topics.madeLater());
    Capabilities capabilities = Capabilities.empty();
    resources.add(
        capabilities.follow(
            cluster,
            () -> context.runOnContext(ignored -> onCatalogChange.run()),
            () -> {},
            onFatal));
    Consumer<Change> logFiles =
        settings
            .remoteAgent()
            .logDirectory()
            .<Consumer<Change>>map(LogFiles::new)
            .orElse(change -> {});
    BlobStoreId blobStoreId = resources.add(BlobStoreId.watch(blobs.store()));
    Replica replica =
        resources.add(
            Replica.open(
                context, cluster, directory, blobs, blobStoreId, logFiles, clock, faults, onFatal));
    KafkaHistoryLog historyLog =
        resources.add(
            new KafkaHistoryLog(cluster, replica.history(), replica.partitions(), directory));
    Sender sender = resources.add(cluster.lossySender("orders"));
    WorkerMessenger messenger =
        new WorkerMessenger(
            context,
            (worker, key, value) -> sender.send(topics.inbox(worker), key, value),
            WorkerMessenger.PATIENCE);
    resources.add(messenger.listen(cluster, onFatal));
    SettingsLog settingsLog = resources.add(new SettingsLog(cluster, sender, onFatal));
    AuditTopic audit =
        resources.add(AuditTopic.open(context, cluster, settings.retention(), clock));
    // It joins only now, so that it is given no partitions while it is still catching up.
    Membership membership =
        resources.add(
            Membership.joinAsGateway(cluster, settings.id(), settings.urlOn(port), blobStoreId));
    return new KafkaClients(
        cluster,
        capabilities,
        replica,
        historyLog,
        blobStoreId,
        sender,
        messenger,
        settingsLog,
        audit,
        membership);
  }

  private void join(KafkaClients kafka, Controller controller, Consumer<Throwable> onFatal) {
    Membership membership = kafka.membership();
    kafka.replica().halted().onSuccess(why -> halt(why, membership));
    membership.start(
        (from, fleet) ->
            context.runOnContext(
                ignored -> {
                  logHealth.onHeartbeat();
                  controller.onHeartbeat(from, fleet);
                  onCatalogChange.run();
                }),
        onFatal);
  }

  private Future<Boolean> heartbeatsShow(BooleanSupplier condition) {
    return new Poller(vertx)
        .holdsWithin(condition, Cluster.PATIENCE)
        .map(
            held -> {
              if (!held) {
                throw ErrorCode.KAFKA_UNREACHABLE.exception(
                    "No heartbeats are coming through Kafka. Check the brokers.");
              }
              return held;
            });
  }

  private void halt(DroverException why, Membership membership) {
    LOG.error(why.getMessage());
    logHealth.halt(why);
    membership.announceLeaving();
  }

  private Backends backends() {
    if (!backends.future().isComplete()) {
      throw ErrorCode.NOT_READY.exception("The gateway is starting. Try again in a moment.");
    }
    return backends.future().result();
  }

  private void checkReady() {
    backends();
    logHealth
        .problem()
        .ifPresent(
            why -> {
              throw why;
            });
    requireNonNull(storage).checkRoom();
  }

  /** Runs on the event loop, and blocks this thread for the result. */
  private <T> T onLoop(Supplier<Future<T>> task) {
    return Futures.attemptOn(context, task).await();
  }
}
