package dev.drover.worker.limits;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The memory limit of the cgroup, mostly a container, that the worker shares with its sessions. At
 * that limit the kernel may kill the worker too, as it always does on Kubernetes 1.28 and later. So
 * the watch ends the largest session a little earlier.
 */
record ContainerMemory(Cgroups cgroup, long limit) {
  /** The reserve is for what sessions can take between two looks. */
  private static final long MOST_RESERVE = 1L << 30;

  /** The lines of {@code memory.stat} for what the kernel cannot free without a kill. */
  private static final List<String> HELD_IN_V2 =
      List.of("anon ", "shmem ", "kernel_stack ", "pagetables ", "slab_unreclaimable ", "sock ");

  private static final List<String> HELD_IN_V1 = List.of("total_rss ", "total_shmem ");

  /** Empty if the cgroup has no limit. */
  static Optional<ContainerMemory> of(Cgroups cgroup) {
    return cgroup.memoryLimit().stream()
        .mapToObj(limit -> new ContainerMemory(cgroup, limit))
        .findFirst();
  }

  /** Whether the kernel kills every process of the cgroup when one runs out of memory. */
  boolean diesAsAWhole() {
    return KernelFiles.number(KernelFiles.read(cgroup.memory().resolve("memory.oom.group")), "")
        == 1;
  }

  /** What the worker and its sessions may hold together. */
  long allowed() {
    return limit - Math.min(MOST_RESERVE, limit / 4);
  }

  /** How much more than {@link #allowed} they hold now. Negative while there is room. */
  long excess() {
    String stat = KernelFiles.read(cgroup.memory().resolve("memory.stat"));
    List<String> held = cgroup.v2() ? HELD_IN_V2 : HELD_IN_V1;
    return held.stream().mapToLong(line -> KernelFiles.number(stat, line)).sum() - allowed();
  }

  /**
   * The session to end. Empty if even the end of all would not remove the excess, which is then not
   * their doing.
   */
  static <S> Optional<S> victim(Map<S, Long> bytesBySession, long excess) {
    return bytesBySession.values().stream().mapToLong(Long::longValue).sum() < excess
        ? Optional.empty()
        : bytesBySession.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey);
  }
}
