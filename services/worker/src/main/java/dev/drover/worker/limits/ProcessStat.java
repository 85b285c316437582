package dev.drover.worker.limits;

import java.util.Optional;

/**
 * What {@code /proc/PID/stat} says of a process.
 *
 * @param started in clock ticks since boot, which tells apart two processes with one pid
 * @param zombie it has ended, but keeps its pid until its parent collects it
 */
record ProcessStat(
    long pid, long parent, long group, long session, int threads, long started, boolean zombie) {
  /** Empty if the process has gone. */
  static Optional<ProcessStat> of(long pid) {
    // The format is "pid (name) state parent group session ...", and the name may hold anything.
    String stat = KernelFiles.read(KernelFiles.of(pid, "stat"));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", 21);
    if (fields.length < 21) {
      return Optional.empty();
    }
    int threads = Integer.parseInt(fields[17]);
    return Optional.of(
        new ProcessStat(
            pid,
            Long.parseLong(fields[1]),
            Long.parseLong(fields[2]),
            Long.parseLong(fields[3]),
            threads,
            Long.parseLong(fields[19]),
            fields[0].equals("Z") && threads <= 1));
  }
}
