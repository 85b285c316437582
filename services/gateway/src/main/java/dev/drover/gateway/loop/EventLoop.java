package dev.drover.gateway.loop;

import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/**
 * Starts the gateway's Vert.x: one event loop, and two worker pools. Kafka's write streams can use
 * only the default pool, so all other blocking work gets a pool of its own. A blob store that hangs
 * then delays no write to Kafka, and a producer that waits for Kafka delays nothing else.
 */
public final class EventLoop {
  /** One for each producer (events, orders, heartbeats and the audit trail), and one to spare. */
  private static final int PRODUCER_THREADS = 5;

  private EventLoop() {}

  /** Blocks briefly, and returns the context on which all of the gateway's state lives. */
  public static Context start() {
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(PRODUCER_THREADS)
                // A producer may rightly block for as long as Kafka is away.
                .setMaxWorkerExecuteTime(Long.MAX_VALUE)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    Promise<Context> deployed = Promise.promise();
    vertx
        .deployVerticle(
            context -> Future.succeededFuture(deployed.tryComplete(context)),
            new DeploymentOptions().setWorkerPoolName("drover-blocking"))
        .await();
    return deployed.future().result();
  }
}
