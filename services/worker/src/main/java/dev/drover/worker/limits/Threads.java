package dev.drover.worker.limits;

/**
 * {@code limits.sessionProcesses} counts processes, but the kernel's limit counts threads, and one
 * Node or JVM has dozens. So threads have a wider limit, which is the same with every method.
 */
final class Threads {
  private static final int PER_PROCESS = 8;
  private static final int SPARE = 128;

  /** The kernel refuses a {@code pids.max} over this. */
  private static final int MOST = 1 << 22;

  private Threads() {}

  static int allowedWith(int processes) {
    return Math.min(MOST, processes * PER_PROCESS + SPARE);
  }
}
