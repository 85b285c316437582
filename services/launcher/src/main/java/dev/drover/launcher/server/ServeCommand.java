package dev.drover.launcher.server;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.drover.agent.Catalog;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.discovery.Discovery;
import dev.drover.gateway.Gateway;
import dev.drover.gateway.access.SignedPasses;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.store.SqliteLibrary;
import dev.drover.launcher.broker.EmbeddedBroker;
import dev.drover.launcher.catalog.CatalogBuilder;
import dev.drover.launcher.program.Preloading;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.Pairing;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.ServiceDirectory;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.KafkaSettings;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Heartbeat;
import dev.drover.platform.pace.Pace;
import dev.drover.platform.secrets.Keyring;
import dev.drover.worker.Worker;
import dev.drover.worker.agents.WorkerSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The three services and a broker in one process. */
@Command(
    name = "serve",
    description = "Run everything in one process, with an embedded Kafka broker.")
public final class ServeCommand implements Callable<Integer> {
  /** The start of the line that says so. */
  static final String READY = "Drover is ready at ";

  private static final String LOCAL = "local";

  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private ListenOptions listen = new ListenOptions();
  @Mixin private KafkaOption kafka = new KafkaOption();
  @Mixin private BrokerPortOption brokerPort = new BrokerPortOption();
  @Mixin private WorkerOptions worker = new WorkerOptions();

  @Option(names = "--background", hidden = true, description = "Leave the terminal's session.")
  private boolean background;

  @Option(
      names = "--any-port",
      hidden = true,
      description = "Take a free port if the set one is in use.")
  private boolean anyPort;

  @Option(
      names = "--rehearse",
      hidden = true,
      description = "Run one session and exit, to record the classes used.")
  private boolean rehearse;

  @Override
  public Integer call() {
    if (background && !Platform.isWindows()) {
      // Otherwise the Ctrl-C that interrupts a turn, or closing the terminal, would stop the
      // server.
      NativeLibrary.getProcess().getFunction("setsid").invokeInt(new Object[0]);
    }
    ServerProcess process = new ServerProcess(server);
    ServiceDirectory gatewayDirectory = process.claim("gateway");
    Gateway.makeRoomToStart(gatewayDirectory.path());
    ServiceDirectory workerDirectory = process.claim("worker");

    // The broker takes longest, so all that needs no Kafka is done while it starts.
    Optional<KafkaSettings> external = kafka.in(process.config);
    if (external.isPresent() && brokerPort.fixed().isPresent()) {
      throw new UsageException(
          "%s is for the embedded broker, but Kafka is set to %s. Leave out one of them."
              .formatted(BrokerPortOption.FLAG, external.get()));
    }
    CompletableFuture<KafkaSettings> broker =
        external.map(CompletableFuture::completedFuture).orElseGet(() -> startBroker(process));
    Catalog catalog = CatalogBuilder.catalog(process.config, process.remoteAgent);
    String token =
        server
            .givenToken()
            .orElseGet(
                () -> Disk.readOrCreate(server.tokenFile(), () -> Ids.random() + Ids.random()));
    Keyring keys = server.givenKeys().orElseGet(server::ownKeys);
    WorkerSettings workerSettings = worker.settings(process, LOCAL, keys, true);
    Gateway gateway = listen(process, gatewayDirectory, token, keys);
    ServerInfo serverInfo =
        ServerInfo.of(
            listen.host(process.config),
            gateway.port(),
            process.config,
            listen.publicUrl(process.config),
            worker.confines());
    process.keepUntilExit(serverInfo.publish(process.data));
    ProcessEngine engine = Worker.prepareEngine(workerDirectory);

    worker.checkSandbox(workerSettings, catalog, engine);
    Preloading.inBackground(ServeCommand::preload);

    KafkaSettings settings = broker.join();
    if (external.isEmpty()) {
      serverInfo.with(settings).write(process.data);
    }
    // Other services may depend on the heartbeats that go to an external Kafka.
    Pace pace = external.isPresent() ? Pace.steady() : Pace.restingWhenIdle();
    Cluster cluster = process.own(Cluster.connect(settings, pace));
    Topics topics = cluster.topics();
    cluster.ensure(
        Stream.concat(topics.madeAtStart().stream(), Stream.of(topics.inbox(workerSettings.id())))
            .toList(),
        topics.madeLater());
    // Closed in reverse: the gateway is still there to deliver the agents' last words.
    process.own(gateway);
    process.own(engine);
    CompletableFuture<?> gatewayUp =
        inParallel(() -> gateway.start(cluster, gatewayDirectory.path(), true, process::onFatal));
    CompletableFuture<?> discoveryUp =
        inParallel(
            () ->
                process.own(
                    Discovery.start(
                        ServerProcess.nameOf("discovery", gatewayDirectory),
                        process.probesUnasked() && !rehearse,
                        cluster,
                        process::onFatal)));
    process.own(
        Worker.start(
            workerSettings,
            catalog,
            engine,
            workerDirectory.path(),
            process.blobs(workerDirectory),
            cluster,
            process::onFatal));
    discoveryUp.join();
    gatewayUp.join();
    process.own(pace);

    if (rehearse) {
      return rehearse(serverInfo.url(), token);
    }
    if (server.givenToken().isEmpty()) {
      System.err.println("Token: in " + server.tokenFile());
    }
    // In the background, this would go into a log.
    if (!background) {
      KnownServers.switchToLocal(process.data);
      printLink(serverInfo.urlForBrowsers(), token);
    }
    return process.ready(READY + serverInfo.url());
  }

  static void printLink(URI gateway, String token) {
    System.err.println(
        "Dashboard: "
            + Pairing.link(
                gateway.toString(),
                new SignedPasses(token).link(Caller.ROOT, Instant.now()).text()));
  }

  /** The slowest first uses of what the services do once they have a broker. */
  private static void preload() {
    SqliteLibrary.load();
    List<Class<?>> records = List.of(Heartbeat.class, CatalogEntry.class, Session.class);
    Preloading.writersOf(records);
    Preloading.readersOf(records);
  }

  private static int rehearse(URI url, String token) {
    DroverClient client = DroverClient.connect(url, token);
    SessionId session = client.create(NewSession.of("echo").withPrompt("hello")).id();
    client.stop(session);
    try (EventFeed feed = client.follow(session, 0)) {
      feed.skipToEnd();
    }
    return 0;
  }

  private Gateway listen(
      ServerProcess process, ServiceDirectory directory, String token, Keyring keys) {
    String address = listen.host(process.config);
    try {
      return process.listen(
          directory,
          address,
          listen.port(process.config),
          listen.publicUrl(process.config),
          token,
          keys);
    } catch (DroverException e) {
      if (anyPort && ErrorCode.PORT_IN_USE.matches(e)) {
        return process.listen(directory, address, 0, listen.publicUrl(process.config), token, keys);
      }
      throw e;
    }
  }

  private CompletableFuture<KafkaSettings> startBroker(ServerProcess process) {
    Path directory = process.claim("broker").path();
    int port = brokerPort.fixed().orElse(0);
    CompletableFuture<EmbeddedBroker> starting =
        CompletableFuture.supplyAsync(
            () -> EmbeddedBroker.startPrivate(directory, port), ServeCommand::onNewThread);
    // If the rest fails to start, the broker is still left to finish and then shut down cleanly.
    process.own(
        () ->
            starting.thenAccept(EmbeddedBroker::close).exceptionally(neverStarted -> null).join());
    return starting.thenApply(
        broker -> process.config.kafka().at(broker.bootstrap(), broker.clientProperties()));
  }

  private static CompletableFuture<Void> inParallel(Runnable start) {
    return CompletableFuture.runAsync(start, ServeCommand::onNewThread);
  }

  private static void onNewThread(Runnable task) {
    Daemons.named("drover-start").newThread(task).start();
  }
}
