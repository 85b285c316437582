package dev.drover.launcher.broker;

import dev.drover.model.Daemons;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.metadata.BrokerState;
import org.apache.kafka.metadata.properties.MetaPropertiesEnsemble;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Kafka's controller and broker, put together as {@link KafkaRaftServer} does. They are in one
 * process and cannot fail apart, so the broker's session never ends by itself. It then needs few
 * heartbeats, and a process that was frozen keeps the lead of its partitions.
 */
final class KafkaNode {
  /** A broker leaves each of these states only with the answer to a heartbeat. */
  private static final Set<BrokerState> CHANGING =
      Set.of(BrokerState.STARTING, BrokerState.RECOVERY, BrokerState.PENDING_CONTROLLED_SHUTDOWN);

  private static final int CHANGING_HEARTBEAT_MILLIS = 20;
  private static final int RUNNING_HEARTBEAT_MILLIS = 300_000;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final BrokerConfig config;
  private final ControllerServer controller;
  private final BrokerServer broker;

  /** The log directory must be formatted. */
  KafkaNode(Map<String, Object> given) {
    Map<String, Object> properties = new HashMap<>(given);
    properties.put("broker.session.timeout.ms", Integer.MAX_VALUE);
    config = new BrokerConfig(properties);
    Map<String, Object> forController = new HashMap<>(properties);
    // Each of these threads polls, and the controller has one client.
    forController.put("num.io.threads", 1);
    forController.put("num.network.threads", 1);
    KafkaConfig controllerConfig = new KafkaConfig(forController, false);
    var stored =
        KafkaRaftServer.initializeLogDirs(
            config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
    MetaPropertiesEnsemble directories = stored._1();
    SharedServer shared =
        new SharedServer(
            new KafkaConfig(properties, false),
            directories,
            Time.SYSTEM,
            Server.initializeMetrics(config, Time.SYSTEM, directories.clusterId().orElseThrow()),
            CompletableFuture.completedFuture(
                QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
            QuorumConfig.parseBootstrapServers(config.quorumConfig().bootstrapServers()),
            new StandardFaultHandlerFactory(),
            ServerSocketFactory.INSTANCE) {
          @Override
          public KafkaConfig brokerConfig() {
            return config;
          }

          @Override
          public KafkaConfig controllerConfig() {
            return controllerConfig;
          }

          @Override
          public String loggerName() {
            return SharedServer.class.getName();
          }
        };
    broker = new BrokerServer(shared);
    config.owner = broker;
    controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
  }

  /** Blocks until the broker serves. */
  void start() throws ExecutionException, InterruptedException {
    controller.startup();
    FutureTask<?> ending = new FutureTask<>(this::endSessionOfKilledRun);
    Daemons.named("drover-start").newThread(ending).start();
    broker.startup();
    ending.get();
  }

  void stop() {
    broker.shutdown();
    controller.shutdown();
    broker.awaitShutdown();
    controller.awaitShutdown();
  }

  /**
   * The controller refuses a broker whose earlier run still has a session. That run is over, as
   * this process holds the directory's lock.
   */
  private @Nullable Void endSessionOfKilledRun()
      throws ExecutionException, InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!controller.controller().isActive()
        || controller.metadataCache().currentImage().isEmpty()) {
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("Its controller has not read the metadata log");
      }
      Thread.sleep(10);
    }
    // In this order: a broker that has not left these states has no session of its own.
    if (controller.metadataCache().hasAliveBroker(config.nodeId())
        && Set.of(BrokerState.NOT_RUNNING, BrokerState.STARTING).contains(broker.brokerState())) {
      var context =
          new ControllerRequestContext(
              new RequestHeaderData(), KafkaPrincipal.ANONYMOUS, OptionalLong.empty());
      controller
          .controller()
          .unregisterBroker(context, config.nodeId())
          .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }
    return null;
  }

  /**
   * The broker asks for the interval anew after each heartbeat. It also takes the one from before
   * its start for the heartbeats' timeout.
   */
  private static final class BrokerConfig extends KafkaConfig {
    volatile @Nullable BrokerServer owner;

    BrokerConfig(Map<String, Object> properties) {
      super(properties, false);
    }

    @Override
    public int brokerHeartbeatIntervalMs() {
      BrokerServer broker = owner;
      return broker != null && CHANGING.contains(broker.brokerState())
          ? CHANGING_HEARTBEAT_MILLIS
          : RUNNING_HEARTBEAT_MILLIS;
    }

    @Override
    public String loggerName() {
      return KafkaConfig.class.getName();
    }
  }
}
