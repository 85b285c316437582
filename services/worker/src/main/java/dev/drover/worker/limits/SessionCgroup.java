package dev.drover.worker.limits;

import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session's cgroup. Its guard calls it under a lock, but for {@link #breach}. */
final class SessionCgroup {
  private static final Logger LOG = LoggerFactory.getLogger(SessionCgroup.class);
  private static final Duration REMOVAL_PATIENCE = Duration.ofSeconds(2);
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final Cgroups group;
  private final SessionLimits limits;

  // The kernel's counters start above 0 only in a cgroup that could not be removed.
  private volatile long earlierOoms;
  private volatile long earlierRefusals;

  SessionCgroup(Cgroups group, SessionLimits limits) {
    this.group = group;
    this.limits = limits;
  }

  /** A process enters by writing its pid to each of these. */
  List<Path> entrances() {
    return group.directories().stream()
        .map(directory -> directory.resolve("cgroup.procs"))
        .toList();
  }

  void create() {
    try {
      for (Path directory : group.directories()) {
        Files.createDirectories(directory);
      }
      Long memory = limits.memoryBytes();
      if (memory != null) {
        Cgroups.write(group.memory().resolve(group.memoryLimitFile()), memory);
        if (group.v2()) {
          setIfPresent("memory.swap.max", 0);
          setIfPresent("memory.oom.group", 1);
        } else {
          setIfPresent("memory.memsw.limit_in_bytes", memory);
          setIfPresent("memory.swappiness", 0);
        }
      }
      Integer processes = limits.processes();
      Cgroups.write(
          group.pids().resolve("pids.max"),
          processes == null ? "max" : Threads.allowedWith(processes));
    } catch (IOException e) {
      throw Disk.failure("set up the cgroup", group.memory(), e);
    }
    earlierOoms = ooms();
    earlierRefusals = refusals();
  }

  /** A limit that the kernel has enforced since {@link #create}. */
  Optional<Breach> breach() {
    Long memory = limits.memoryBytes();
    if (memory != null && ooms() > earlierOoms) {
      return Optional.of(Breach.ofMemory(memory));
    }
    Integer processes = limits.processes();
    return processes != null && refusals() > earlierRefusals
        ? Optional.of(Breach.ofThreads(processes))
        : Optional.empty();
  }

  List<ProcessStat> processes() {
    return Cgroups.processesIn(group.pids()).stream()
        .flatMap(pid -> ProcessStat.of(pid).stream())
        .toList();
  }

  /** So that the processes can be killed one by one. */
  void forbidForks() {
    try {
      Cgroups.write(group.pids().resolve("pids.max"), 0);
    } catch (IOException e) {
      LOG.debug("{} still allows forks", group.pids(), e);
    }
  }

  /** Blocks. A process that was killed takes a moment to leave. */
  void remove() {
    long deadline = System.nanoTime() + REMOVAL_PATIENCE.toNanos();
    for (Path directory : group.directories()) {
      while (!directory.toFile().delete() && Files.exists(directory)) {
        if (System.nanoTime() - deadline > 0) {
          LOG.warn(
              "The cgroup {} is still in use. The worker removes it when it next starts.",
              directory);
          break;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  private long ooms() {
    if (group.v2()) {
      // oom_kill alone also counts kills for a shortage further up, which is not this limit.
      String events = readMemory("memory.events");
      return Math.min(KernelFiles.number(events, "oom "), KernelFiles.number(events, "oom_kill "));
    }
    return KernelFiles.number(readMemory("memory.oom_control"), "oom_kill ");
  }

  private long refusals() {
    return KernelFiles.number(KernelFiles.read(group.pids().resolve("pids.events")), "max ");
  }

  private String readMemory(String name) {
    return KernelFiles.read(group.memory().resolve(name));
  }

  /** A kernel that does not account for swap lacks some files. */
  private void setIfPresent(String name, long value) throws IOException {
    Path file = group.memory().resolve(name);
    if (Files.exists(file)) {
      Cgroups.write(file, value);
    }
  }
}
