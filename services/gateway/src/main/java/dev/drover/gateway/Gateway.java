package dev.drover.gateway;

import static java.util.Objects.requireNonNull;

import dev.drover.gateway.control.Controller;
import dev.drover.gateway.control.Couriers;
import dev.drover.gateway.monitor.Vitals;
import dev.drover.gateway.remoteagent.LogFiles;
import dev.drover.gateway.replica.Change;
import dev.drover.gateway.replica.Replica;
import dev.drover.gateway.service.Service;
import dev.drover.model.DroverException;
import dev.drover.platform.Resources;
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
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.nio.file.Path;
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
    Links links = link(cluster, directory, onFatal);
    onLoop(
        () -> {
          vitals =
              resources.add(
                  new Vitals(context, directory, settings.limits().freeDiskBytes(), blobs));
          Assembly parts = new Assembly(settings, context, links, blobs, resources);
          Service application = parts.start(directory, fitness, vitals, onFatal);
          join(links, parts.controller, onFatal);
          return heartbeatsShow(
                  () ->
                      !parts.controller.fleet().members().isEmpty()
                          && (!awaitWorker || application.directory().isComplete()))
              .onSuccess(shown -> service.complete(application));
        });
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Blocks until the log is read. */
  private Links link(Cluster cluster, Path directory, Consumer<Throwable> onFatal) {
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
    Sender sender = resources.add(cluster.lossySender("orders"));
    Couriers couriers = new Couriers(context, sender, topics);
    resources.add(couriers.listen(cluster, onFatal));
    SettingsLog settingsLog = resources.add(new SettingsLog(cluster, sender, onFatal));
    // It joins only now, so that it is given no duty while it is still catching up.
    Membership membership =
        resources.add(Membership.joinAsGateway(cluster, settings.id(), settings.urlOn(port)));
    return new Links(cluster, capabilities, replica, sender, couriers, settingsLog, membership);
  }

  private void join(Links links, Controller controller, Consumer<Throwable> onFatal) {
    Membership membership = links.membership();
    links.replica().halted().onSuccess(why -> halt(why, membership));
    membership.start(
        (from, fleet) ->
            context.runOnContext(
                ignored -> {
                  fitness.onHeartbeat();
                  controller.onHeartbeat(from, fleet);
                  tellCatalogWatchers();
                }),
        onFatal);
  }

  private Future<Boolean> heartbeatsShow(BooleanSupplier condition) {
    return new Poller(vertx)
        .holdsWithin(condition, Cluster.PATIENCE)
        .map(
            held -> {
              if (!held) {
                throw new DroverException(
                    "kafka_unreachable",
                    "No heartbeats are coming through Kafka. Check the brokers.");
              }
              return held;
            });
  }

  private void tellCatalogWatchers() {
    if (service.future().isComplete()) {
      service().catalogWatchers().look();
    }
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
