package dev.drover.worker.limits;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tells whether a session holds more memory than a limit: its processes' anonymous, shared and
 * swapped pages, and the files in its sandbox's own tmpfs mounts. Pages that only cache a file on a
 * disk do not count. Used on the watch's thread.
 */
final class MemoryGauge {
  private static final Path SELF = KernelFiles.PROC.resolve("self");

  /** An exact count walks page tables, so it may take only one part in this many of the time. */
  private static final int EXACT_SHARE = 5;

  private final long limit;
  private long nextExactNanos = System.nanoTime();

  MemoryGauge(long limit) {
    this.limit = limit;
  }

  boolean isExceededBy(List<ProcessStat> processes) {
    long files = tmpfsBytes(processes);
    if (total(processes, files, MemoryGauge::resident) <= limit
        || System.nanoTime() - nextExactNanos < 0) {
      return false;
    }
    long start = System.nanoTime();
    // Twice, as a process that exits or execs during a count leaves its share to be counted again.
    boolean exceeded =
        IntStream.range(0, 2)
            .allMatch(count -> total(processes, files, MemoryGauge::proportional) > limit);
    nextExactNanos = start + (exceeded ? 0 : EXACT_SHARE * (System.nanoTime() - start));
    return exceeded;
  }

  /** What the processes hold now, by the exact count. */
  static long bytesHeldBy(List<ProcessStat> processes) {
    return total(processes, tmpfsBytes(processes), MemoryGauge::proportional);
  }

  private record Pages(long anonymousKib, long sharedKib) {}

  private static long total(
      List<ProcessStat> processes, long tmpfsBytes, LongFunction<Pages> read) {
    long anonymous = 0;
    long shared = 0;
    for (ProcessStat process : processes) {
      Pages pages = read.apply(process.pid());
      anonymous += pages.anonymousKib() << 10;
      shared += pages.sharedKib() << 10;
    }
    // A tmpfs file that is mapped shows as both.
    return anonymous + Math.max(shared, tmpfsBytes);
  }

  /** Cheap, but counts a page once for each process that has it. */
  private static Pages resident(long pid) {
    String status = KernelFiles.read(KernelFiles.of(pid, "status"));
    return new Pages(
        KernelFiles.number(status, "RssAnon:") + KernelFiles.number(status, "VmSwap:"),
        KernelFiles.number(status, "RssShmem:"));
  }

  /** Divides each page among the processes that have it. */
  private static Pages proportional(long pid) {
    String rollup = KernelFiles.read(KernelFiles.of(pid, "smaps_rollup"));
    if (!rollup.contains("Pss_Anon:")) {
      return resident(pid);
    }
    return new Pages(
        KernelFiles.number(rollup, "Pss_Anon:") + KernelFiles.number(rollup, "SwapPss:"),
        KernelFiles.number(rollup, "Pss_Shmem:"));
  }

  /** Of the mounts that these processes see and the worker does not. */
  private static long tmpfsBytes(List<ProcessStat> processes) {
    Map<String, Long> byNamespace = new HashMap<>();
    processes.forEach(
        process ->
            byNamespace.put(
                KernelFiles.target(KernelFiles.of(process.pid(), "ns/mnt")), process.pid()));
    byNamespace.remove("");
    byNamespace.remove(KernelFiles.target(SELF.resolve("ns/mnt")));
    if (byNamespace.isEmpty()) {
      return 0;
    }
    Set<String> workers =
        Mount.listedIn(SELF.resolve("mountinfo")).stream()
            .map(Mount::device)
            .collect(Collectors.toSet());
    Map<String, Long> byDevice = new HashMap<>();
    for (long pid : byNamespace.values()) {
      for (Mount mount : Mount.listedIn(KernelFiles.of(pid, "mountinfo"))) {
        if (mount.type().equals("tmpfs")
            && mount.root().equals("/")
            && !workers.contains(mount.device())) {
          byDevice.merge(mount.device(), usedBytes(pid, mount), Math::max);
        }
      }
    }
    return byDevice.values().stream().mapToLong(Long::longValue).sum();
  }

  /** 0 if the path leads to another file system, as it does while a sandbox is being built. */
  private static long usedBytes(long pid, Mount mount) {
    try {
      Path path = KernelFiles.of(pid, "root" + mount.point());
      if (!isOn(mount, path)) {
        return 0;
      }
      long total = path.toFile().getTotalSpace();
      long free = path.toFile().getFreeSpace();
      return isOn(mount, path) ? Math.max(0, total - free) : 0;
    } catch (IOException | InvalidPathException gone) {
      return 0;
    }
  }

  private static boolean isOn(Mount mount, Path path) throws IOException {
    return Files.getAttribute(path, "unix:dev").equals(mount.deviceNumber());
  }
}
