package dev.drover.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.RepeatingTasks;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.disk.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the sessions of a worker that has limits, or whose container dies as a whole.
 * Thread-safe.
 */
public final class LimitWatch implements SessionGuard.Factory {
  private static final Logger LOG = LoggerFactory.getLogger(LimitWatch.class);
  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final Duration TRIAL_PATIENCE = Duration.ofSeconds(30);

  final SessionLimits limits;
  final ProcessCensus census;
  final List<Path> droversOwn;
  private final @Nullable Cgroups cgroups;
  private final @Nullable ContainerMemory container;
  private final String cgroupPrefix;
  private final Set<WatchedSession> sessions = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-limits"));

  /** Each session has at most one measurement and one kill under way, which bounds these. */
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("drover-limits-work"));

  private LimitWatch(
      SessionLimits limits,
      String owner,
      List<Path> droversOwn,
      @Nullable Cgroups cgroups,
      @Nullable ContainerMemory container) {
    this.limits = limits;
    this.census = new ProcessCensus(owner);
    this.droversOwn = droversOwn;
    this.cgroups = cgroups;
    this.container = container;
    this.cgroupPrefix = "drover-" + Ids.digest(owner) + "-";
  }

  /**
   * Blocks. Kills what an earlier run left, and logs how the limits are enforced. With no limits,
   * it starts nothing, unless a session that ran out of memory would take the worker with it.
   *
   * @param owner the same after a crash, and different for every other worker on the machine
   * @param droversOwn directories that are no session's growth, such as the data directory
   * @throws DroverException if this machine cannot enforce the limits
   */
  public static SessionGuard.Factory start(
      SessionLimits limits, String owner, List<Path> droversOwn, ProcessEngine engine) {
    return start(limits, owner, droversOwn, engine, Cgroups.of(KernelFiles.PROC.resolve("self")));
  }

  static SessionGuard.Factory start(
      SessionLimits limits,
      String owner,
      List<Path> droversOwn,
      ProcessEngine engine,
      Optional<Cgroups> own) {
    Optional<ContainerMemory> container = own.flatMap(ContainerMemory::of);
    if (limits.isEmpty() && container.filter(ContainerMemory::diesAsAWhole).isEmpty()) {
      return SessionGuard.Factory.NONE;
    }
    Cgroups cgroups = given(limits, own).orElse(null);
    try {
      return start(limits, owner, droversOwn, engine, cgroups, container.orElse(null));
    } catch (DroverException e) {
      if (!limits.isEmpty()) {
        throw e;
      }
      LOG.warn(
          "A session that runs out of memory can end this whole container. Watching for that needs /proc, and no hard limit on file locks.");
      return SessionGuard.Factory.NONE;
    }
  }

  static LimitWatch start(
      SessionLimits limits,
      String owner,
      List<Path> droversOwn,
      ProcessEngine engine,
      @Nullable Cgroups cgroups,
      @Nullable ContainerMemory container) {
    LimitWatch watch = new LimitWatch(limits, owner, droversOwn, cgroups, container);
    watch.tryOut(engine);
    watch.endLeftovers();
    RepeatingTasks.schedule(watch.timer, INTERVAL, INTERVAL, watch::look);
    LOG.info(
        "Limits on sessions are enforced by {}a watch that looks every {}",
        cgroups == null
            ? ""
            : "cgroup %s in %s, and by ".formatted(cgroups.v2() ? "v2" : "v1", cgroups.memory()),
        Durations.format(INTERVAL));
    if (container != null) {
      LOG.info(
          "The worker's container has {} of memory. Above {}, the largest session is killed.",
          Sizes.describe(container.limit()),
          Sizes.describe(container.allowed()));
    }
    return watch;
  }

  @Override
  public SessionGuard open(
      SessionId session, Supplier<SessionFiles> files, Consumer<Breach> listener) {
    long mark = census.newMark();
    SessionCgroup cgroup =
        cgroups == null ? null : new SessionCgroup(cgroups.child(cgroupPrefix + mark), limits);
    return new WatchedSession(session, this, mark, cgroup, files, listener);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    List.copyOf(sessions).forEach(WatchedSession::close);
    threads.shutdownNow();
  }

  void follow(WatchedSession session) {
    sessions.add(session);
  }

  void forget(WatchedSession session) {
    sessions.remove(session);
  }

  void inBackground(Runnable task) {
    threads.execute(task);
  }

  private void look() {
    List<Consumer<Map<Long, List<ProcessStat>>>> looks =
        sessions.stream().map(WatchedSession::nextLook).toList();
    if (looks.isEmpty()) {
      return;
    }
    Map<Long, List<ProcessStat>> processes = census.look();
    for (Consumer<Map<Long, List<ProcessStat>>> look : looks) {
      try {
        look.accept(processes);
      } catch (RuntimeException e) {
        if (!timer.isShutdown()) {
          LOG.error("A look at a session's limits failed", e);
        }
      }
    }
    if (container != null) {
      // The limit is read again, as a pod can be resized while it runs.
      ContainerMemory.of(container.cgroup()).ifPresent(now -> keepWithin(now, processes));
    }
  }

  private void keepWithin(ContainerMemory memory, Map<Long, List<ProcessStat>> processes) {
    // A session that is being killed still holds memory, for which no other should be blamed.
    if (sessions.stream().anyMatch(WatchedSession::isEnding)) {
      return;
    }
    if (memory.excess() <= 0) {
      return;
    }
    Map<WatchedSession, Long> held = new HashMap<>();
    sessions.forEach(session -> held.put(session, session.memoryHeld(processes)));
    // Again, as a process that has exited meanwhile counts for nothing above.
    long left = memory.excess();
    if (left > 0) {
      ContainerMemory.victim(held, left)
          .ifPresent(
              victim ->
                  victim.endFor(
                      Breach.ofContainerMemory(memory.limit(), held.getOrDefault(victim, 0L))));
    }
  }

  /** The cgroup, made ready, if the worker may use it. */
  static Optional<Cgroups> given(SessionLimits limits, Optional<Cgroups> own) {
    if (limits.cgroup() == SessionLimits.CgroupUse.NEVER
        || (limits.memoryBytes() == null && limits.processes() == null)) {
      return Optional.empty();
    }
    boolean required = limits.cgroup() == SessionLimits.CgroupUse.OWN;
    if (required && own.isEmpty()) {
      throw unusableCgroup(
          "it is not in a cgroup, other than the machine's root, that has the memory and pids controllers");
    }
    Optional<Cgroups> given = own.filter(found -> required || found.isDelegated());
    try {
      if (given.isPresent()) {
        given.get().takeOver();
      }
      return given;
    } catch (IOException e) {
      String why = "it cannot write to %s (%s)".formatted(given.get().memory(), Disk.reason(e));
      if (required) {
        throw unusableCgroup(why);
      }
      LOG.warn("The worker uses no cgroup, as {}", why);
      return Optional.empty();
    }
  }

  private static DroverException unusableCgroup(String why) {
    return ErrorCode.INVALID_CONFIG.exception(
        "limits.cgroup is own, but the worker has none: %s. Delegate a cgroup to it, or remove the setting."
            .formatted(why));
  }

  /** A limit that silently does not hold is worse than none. */
  private void tryOut(ProcessEngine engine) {
    long mark = census.newMark();
    ByteArrayOutputStream shown = new ByteArrayOutputStream();
    if (Files.exists(KernelFiles.PROC.resolve("self/limits"))) {
      Launch trial =
          Launch.of(List.of("cat", "/proc/self/limits"))
              .in(KernelFiles.PROC)
              .under(Restraints.of(mark, List.of(), limits))
              .withTimeout(TRIAL_PATIENCE);
      engine.start(trial, (channel, bytes) -> shown.writeBytes(bytes)).gone().join();
    }
    if (ProcessCensus.markIn(shown.toString(UTF_8)) != mark) {
      throw ErrorCode.INVALID_CONFIG.exception(
          "limits.sessionMemory, sessionProcesses and sessionDisk need Linux, with /proc and no hard limit on file locks. Remove them from this worker's configuration.");
    }
    if (limits.diskBytes() != null) {
      // It throws if there is no du.
      Du.bytesIn(List.of(Path.of("/dev/null")));
    }
  }

  private void endLeftovers() {
    Killer.killAll(() -> census.look().values().stream().flatMap(List::stream).toList());
    if (cgroups == null) {
      return;
    }
    for (String name : cgroups.childNames()) {
      if (name.startsWith(cgroupPrefix)) {
        SessionCgroup left = new SessionCgroup(cgroups.child(name), limits);
        left.forbidForks();
        Killer.killAll(left::processes);
        left.remove();
      }
    }
  }
}
