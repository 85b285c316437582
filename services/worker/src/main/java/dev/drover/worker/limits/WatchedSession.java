package dev.drover.worker.limits;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.process.Restraint;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.platform.config.SessionLimits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The guard of a session that has limits. {@link LimitWatch} has it look at intervals. */
final class WatchedSession implements SessionGuard {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedSession.class);

  /** The time from a {@link #begin} to the next breach. A finding holds only in its own run. */
  private static final class Run {
    final @Nullable DiskGauge disk;
    private boolean ended;

    Run(@Nullable DiskGauge disk) {
      this.disk = disk;
    }

    /** Only the first call runs its {@code report}. */
    synchronized void end(Runnable report) {
      if (!ended) {
        ended = true;
        report.run();
      }
    }

    synchronized boolean hasEnded() {
      return ended;
    }
  }

  private final SessionId session;
  private final LimitWatch watch;
  private final SessionLimits limits;
  private final long mark;
  private final @Nullable SessionCgroup cgroup;
  private final @Nullable MemoryGauge memory;
  private final Restraint restraint;
  private final Supplier<SessionFiles> files;
  private final Consumer<Breach> listener;
  private final AtomicBoolean measuring = new AtomicBoolean();

  /** Orders the start and the end of counting on the disk. Taken before this object's own lock. */
  private final Object diskLock = new Object();

  private volatile @Nullable Run run;
  private volatile boolean inTurn;
  private boolean closed;

  WatchedSession(
      SessionId session,
      LimitWatch watch,
      long mark,
      @Nullable SessionCgroup cgroup,
      Supplier<SessionFiles> files,
      Consumer<Breach> listener) {
    this.session = session;
    this.watch = watch;
    this.limits = watch.limits;
    this.mark = mark;
    this.cgroup = cgroup;
    this.files = files;
    this.listener = listener;
    Long memoryBytes = limits.memoryBytes();
    this.memory = memoryBytes == null ? null : new MemoryGauge(memoryBytes);
    this.restraint = Restraints.of(mark, cgroup == null ? List.of() : cgroup.entrances(), limits);
  }

  @Override
  public void begin() {
    synchronized (diskLock) {
      inTurn = true;
      Run current = currentOrNewRun();
      if (current != null && current.disk != null) {
        current.disk.start();
      }
    }
  }

  @Override
  public Restraint restraint() {
    return restraint;
  }

  @Override
  public void check() {
    inTurn = false;
    Run current = run;
    if (current != null) {
      kernelBreach().ifPresent(breach -> enforce(current, breach));
      measureDisk(current);
    }
    awaitEnforcement();
  }

  @Override
  public synchronized void close() {
    closed = true;
    watch.forget(this);
    if (run != null) {
      endRun();
    }
  }

  /**
   * What to do with the census that is about to be taken. It is bound to the present run, so that
   * no later run is blamed for this one's processes.
   */
  Consumer<Map<Long, List<ProcessStat>>> nextLook() {
    Run current = run;
    return census -> {
      if (current != null && !current.hasEnded()) {
        look(current, census);
      }
    };
  }

  /** Whether its processes are about to be killed, or are being killed. */
  boolean isEnding() {
    Run current = run;
    return current != null && current.hasEnded();
  }

  long memoryHeld(Map<Long, List<ProcessStat>> census) {
    return MemoryGauge.bytesHeldBy(processesIn(census));
  }

  /** Kills its processes for a limit that it shares with other sessions. Does not block. */
  void endFor(Breach breach) {
    Run current = run;
    if (current != null) {
      report(current, breach);
      watch.inBackground(this::awaitEnforcement);
    }
  }

  /** On the watch's thread, which no one session may hold up. */
  private void look(Run current, Map<Long, List<ProcessStat>> census) {
    List<ProcessStat> processes = processesIn(census);
    Optional<Breach> breach =
        countBreach(processes).or(this::kernelBreach).or(() -> memoryBreach(processes));
    if (breach.isPresent()) {
      // The processes may end by themselves before another thread gets to them.
      report(current, breach.get());
      watch.inBackground(this::awaitEnforcement);
    } else if (current.disk != null
        && current.disk.isDue()
        && measuring.compareAndSet(false, true)) {
      watch.inBackground(
          () -> {
            try {
              measureDisk(current);
            } finally {
              measuring.set(false);
            }
          });
    }
  }

  private synchronized @Nullable Run currentOrNewRun() {
    awaitEnforcement();
    if (run == null && !closed) {
      if (cgroup != null) {
        cgroup.create();
      }
      Long diskBytes = limits.diskBytes();
      run =
          new Run(
              diskBytes == null ? null : new DiskGauge(diskBytes, files.get(), watch.droversOwn));
      watch.follow(this);
    }
    return run;
  }

  private Optional<Breach> countBreach(List<ProcessStat> processes) {
    Integer limit = limits.processes();
    if (limit == null) {
      return Optional.empty();
    }
    if (processes.size() > limit) {
      return Optional.of(Breach.ofProcesses(limit));
    }
    return processes.stream().mapToInt(ProcessStat::threads).sum() > Threads.allowedWith(limit)
        ? Optional.of(Breach.ofThreads(limit))
        : Optional.empty();
  }

  private Optional<Breach> kernelBreach() {
    return cgroup == null ? Optional.empty() : cgroup.breach();
  }

  private Optional<Breach> memoryBreach(List<ProcessStat> processes) {
    return memory != null && memory.isExceededBy(processes)
        ? Optional.ofNullable(limits.memoryBytes()).map(Breach::ofMemory)
        : Optional.empty();
  }

  private void measureDisk(Run current) {
    DiskGauge disk = current.disk;
    if (disk == null) {
      return;
    }
    synchronized (diskLock) {
      if (run != current) {
        return;
      }
      try {
        List<ProcessStat> processes = processes();
        Optional<Breach> breach = disk.measure(processes);
        breach.ifPresent(passed -> enforce(current, passed));
        if (breach.isPresent() || (!inTurn && processes.isEmpty())) {
          disk.stop();
        }
      } catch (DroverException e) {
        LOG.warn("Session {}: {}", session, e.getMessage());
      }
    }
  }

  private void enforce(Run current, Breach breach) {
    report(current, breach);
    awaitEnforcement();
  }

  /** The listener hears first, so that it knows the cause when the agent's exit arrives. */
  private void report(Run current, Breach breach) {
    current.end(
        () -> {
          listener.accept(breach);
          LOG.warn("Killing the processes of session {}. {}", session, breach.cause());
        });
  }

  /** Ends a run whose breach has been reported, or waits for the thread that is ending it. */
  private synchronized void awaitEnforcement() {
    Run current = run;
    if (current != null && current.hasEnded()) {
      endRun();
    }
  }

  /** The cgroup goes too, as files in a shared tmpfs would stay charged to it. */
  private void endRun() {
    requireNonNull(run).end(() -> {});
    if (cgroup != null) {
      cgroup.forbidForks();
    }
    Killer.killAll(this::processes);
    if (cgroup != null) {
      cgroup.remove();
    }
    run = null;
  }

  private List<ProcessStat> processes() {
    return processesIn(watch.census.look());
  }

  private List<ProcessStat> processesIn(Map<Long, List<ProcessStat>> census) {
    List<ProcessStat> marked = census.getOrDefault(mark, List.of());
    if (cgroup == null) {
      return marked;
    }
    Map<Long, ProcessStat> all = new HashMap<>();
    Stream.concat(marked.stream(), cgroup.processes().stream())
        .forEach(process -> all.put(process.pid(), process));
    return List.copyOf(all.values());
  }
}
