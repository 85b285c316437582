package dev.drover.worker;

import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.platform.config.Retention;
import dev.drover.platform.members.WorkerReport;
import dev.drover.worker.workspace.Workspaces;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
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
  private static final Duration PATH_MEMORY = Duration.ofSeconds(10);

  private record Looked(boolean found, Instant at) {}

  private final Workspaces workspaces;
  private final Retention retention;
  private final Tenants tenants;
  private final Runnable beatNow;
  private final Map<String, Looked> paths = new ConcurrentHashMap<>();
  private final Queue<WorkerReport.Leftover> unreported = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-leftovers"));

  DiskReport(Workspaces workspaces, Retention retention, Tenants tenants, Runnable beatNow) {
    this.workspaces = workspaces;
    this.retention = retention;
    this.tenants = tenants;
    this.beatNow = beatNow;
    retention.schedule(this::listLeftovers, timer);
  }

  /** Blocks. For a while, {@link #paths} then says whether sessions may work there. */
  void look(String path) {
    if (paths().size() < MAX_PATHS || paths.containsKey(path)) {
      boolean found = workspaces.has(path);
      Looked before = paths.put(path, new Looked(found, Instant.now()));
      if (before == null || before.found() != found) {
        beatNow.run();
      }
    }
  }

  Map<String, Boolean> paths() {
    Instant forgotten = Instant.now().minus(PATH_MEMORY);
    paths.values().removeIf(looked -> looked.at().isBefore(forgotten));
    return paths.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().found()));
  }

  /** The next few. Each is reported once in each round. */
  List<WorkerReport.Leftover> leftovers() {
    return Stream.generate(unreported::poll)
        .limit(LEFTOVERS_PER_BEAT)
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void listLeftovers() {
    Duration kept = retention.workspaces();
    try {
      if (unreported.isEmpty()) {
        workspaces.leftovers(kept == null ? Instant.MIN : Instant.now().minus(kept)).stream()
            .filter(leftover -> tenants.vacated(leftover.id()).isDone())
            .forEach(unreported::add);
      }
    } catch (DroverException e) {
      LOG.warn("Old workspaces are not being removed. {}", e.getMessage());
    }
  }
}
