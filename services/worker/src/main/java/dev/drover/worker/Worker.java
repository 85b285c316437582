package dev.drover.worker;

import dev.drover.agent.Catalog;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Durations;
import dev.drover.model.Ids;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.ServiceDirectory;
import dev.drover.platform.kafka.Cluster;
import dev.drover.platform.kafka.Topics;
import dev.drover.platform.members.Membership;
import dev.drover.worker.agents.WorkerSettings;
import dev.drover.worker.session.HostedSessions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The worker service. */
public final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Duration LEFTOVER_GRACE = Duration.ofSeconds(1);

  /** A turn that was started just before a drain became known is still on its way for a moment. */
  private static final Duration QUIET = Duration.ofSeconds(1);

  private static final Duration POLL = Duration.ofMillis(50);

  private final Resources resources;
  private final HostedSessions sessions;
  private final RunningRequests requests;
  private final Membership membership;
  private final DrainSwitch drainSwitch;

  Worker(
      Resources resources,
      HostedSessions sessions,
      RunningRequests requests,
      Membership membership,
      DrainSwitch drainSwitch) {
    this.resources = resources;
    this.sessions = sessions;
    this.requests = requests;
    this.membership = membership;
    this.drainSwitch = drainSwitch;
  }

  /**
   * Ends what an earlier run in this directory left behind, and returns the engine for this one. It
   * needs no Kafka, so it can be done while Kafka starts.
   */
  public static ProcessEngine prepareEngine(ServiceDirectory directory) {
    // The path is part of it, so that a copy of a data directory does not end the original's
    // agents.
    ProcessEngine engine =
        ProcessEngine.create(Ids.digest(directory.identity(), realPath(directory.path())));
    int leftovers = engine.endLeftovers(LEFTOVER_GRACE).join();
    if (leftovers > 0) {
      LOG.info("Ended {} process(es) that an earlier run left behind", leftovers);
    }
    return engine;
  }

  /** Blocks until the worker has joined the fleet. {@code onFatal} hears why it cannot go on. */
  public static Worker start(
      WorkerSettings settings,
      Catalog catalog,
      ProcessEngine engine,
      Path directory,
      Blobs blobs,
      Cluster cluster,
      Consumer<Throwable> onFatal) {
    Topics topics = cluster.topics();
    cluster.ensure(
        topics.events(),
        topics.members(),
        topics.settings(),
        topics.replies(),
        topics.capabilities(),
        topics.inbox(settings.id()));
    return Resources.opening(
        resources ->
            new Wiring(
                    settings,
                    engine,
                    directory.toAbsolutePath().normalize(),
                    cluster,
                    resources,
                    onFatal)
                .start(catalog, blobs));
  }

  /** Whether it is in touch with Kafka, and takes new sessions. */
  public boolean isReady() {
    return membership.isReady();
  }

  /** Takes no more sessions, and blocks until no turn or publish runs, or the time is over. */
  public void drain(Duration patience) {
    drainSwitch.shutDown();
    sessions.drain();
    long deadline = System.nanoTime() + patience.toNanos();
    long quietSince = System.nanoTime();
    if (isBusy()) {
      LOG.info(
          "Waiting up to {} for running turns and publishes to end", Durations.format(patience));
    }
    while (System.nanoTime() < deadline && System.nanoTime() - quietSince < QUIET.toNanos()) {
      LockSupport.parkNanos(POLL.toNanos());
      quietSince = isBusy() ? System.nanoTime() : quietSince;
    }
  }

  /** Ends every agent. Their sessions go on wherever a worker is next available. */
  @Override
  public void close() {
    resources.close();
  }

  private boolean isBusy() {
    return sessions.isBusy() || requests.isPublishing();
  }

  private static String realPath(Path path) {
    try {
      return path.toRealPath().toString();
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    }
  }
}
