package dev.drover.worker;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ForeignJson;
import dev.drover.platform.config.Retention;
import dev.drover.platform.members.WorkerReport;
import dev.drover.worker.workspace.Workspaces;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the heartbeat says of this worker's disk: the directories that gateways have asked about,
 * and the copies of sessions that it does not run. Thread-safe.
 */
final class DiskReport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DiskReport.class);
  private static final int LEFTOVERS_PER_BEAT = 50;
  private static final int MAX_PATHS = 100;
  private static final int MAX_LONG_PATHS = 10;
  private static final int LONG_PATH_CHARS = 500;
  private static final Duration PATH_MEMORY = Duration.ofSeconds(10);

  /** A cache holds no work, so it has a bound even where workspaces are kept for ever. */
  private static final Duration CLONES_KEPT = Duration.ofDays(7);

  private record PathCheck(boolean found, Instant at) {}

  private final Workspaces workspaces;
  private final Retention retention;
  private final Predicate<SessionId> isHosted;
  private final InstantSource clock;
  private final Runnable beatNow;
  private final Map<String, PathCheck> paths = new ConcurrentHashMap<>();
  private final Queue<WorkerReport.StoredWorkspace> unreported = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-leftovers"));

  DiskReport(
      Workspaces workspaces,
      Retention retention,
      Predicate<SessionId> isHosted,
      InstantSource clock,
      Runnable beatNow) {
    this.clock = clock;
    this.workspaces = workspaces;
    this.retention = retention;
    this.isHosted = isHosted;
    this.beatNow = beatNow;
    retention.schedule(this::listLeftovers, timer);
  }

  /** Blocks. For a while, {@link #paths} then says whether sessions may work there. */
  void look(String path) {
    boolean found = workspaces.has(path);
    if (remember(path, found)) {
      beatNow.run();
    }
  }

  /** Returns whether the report has changed. */
  private synchronized boolean remember(String path, boolean found) {
    if (!paths.containsKey(path) && !fitsInHeartbeat(path)) {
      return false;
    }
    PathCheck before = paths.put(path, new PathCheck(found, clock.instant()));
    return before == null || before.found() != found;
  }

  Map<String, Boolean> paths() {
    Instant forgotten = clock.instant().minus(PATH_MEMORY);
    paths.values().removeIf(check -> check.at().isBefore(forgotten));
    return paths.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().found()));
  }

  /** The next few. Each is reported once in each round. */
  List<WorkerReport.StoredWorkspace> leftovers() {
    return Stream.generate(unreported::poll)
        .limit(LEFTOVERS_PER_BEAT)
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  /**
   * Clients choose the paths. A heartbeat that Kafka refuses or nobody can read would cost the
   * worker all its sessions.
   */
  private boolean fitsInHeartbeat(String path) {
    Set<String> reported = paths().keySet();
    return ForeignJson.isName(path)
        && reported.size() < MAX_PATHS
        && (path.length() <= LONG_PATH_CHARS
            || reported.stream().filter(other -> other.length() > LONG_PATH_CHARS).count()
                < MAX_LONG_PATHS);
  }

  private void listLeftovers() {
    Duration kept = retention.workspaces();
    try {
      if (unreported.isEmpty()) {
        workspaces.leftovers(kept == null ? Instant.MIN : clock.instant().minus(kept)).stream()
            .filter(leftover -> !isHosted.test(leftover.id()))
            .forEach(unreported::add);
      }
      workspaces.expireClones(clock.instant().minus(requireNonNullElse(kept, CLONES_KEPT)));
    } catch (DroverException e) {
      LOG.warn("Old workspaces are not being removed. {}", e.getMessage());
    }
  }
}
