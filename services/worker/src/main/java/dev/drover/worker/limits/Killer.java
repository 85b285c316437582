package dev.drover.worker.limits;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kills a set of processes that may be forking as fast as it can. */
final class Killer {
  private static final Logger LOG = LoggerFactory.getLogger(Killer.class);
  private static final int SIGKILL = 9;
  private static final int SIGSTOP = 19;
  private static final int MAX_STOP_ROUNDS = 20;
  private static final Duration PAUSE = Duration.ofMillis(5);

  /** A process in uninterruptible sleep, or one that changed its user, outlasts KILL. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  static {
    Native.register(Platform.C_LIBRARY_NAME);
  }

  private Killer() {}

  /**
   * Blocks until {@code look} finds no live process. All are stopped first, as each one that died
   * would make room for the others to fork.
   */
  static void killAll(Supplier<List<ProcessStat>> look) {
    long ownSession = ProcessStat.of(ProcessHandle.current().pid()).orElseThrow().session();
    Set<Long> stopped = new HashSet<>();
    for (int round = 0; round < MAX_STOP_ROUNDS; round++) {
      List<ProcessStat> fresh =
          look.get().stream().filter(process -> stopped.add(process.pid())).toList();
      if (fresh.isEmpty()) {
        break;
      }
      signal(fresh, SIGSTOP, ownSession);
    }
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      List<ProcessStat> alive = look.get().stream().filter(process -> !process.zombie()).toList();
      if (alive.isEmpty()) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        LOG.warn("Process {} outlasted KILL", alive.get(0).pid());
        return;
      }
      signal(alive, SIGKILL, ownSession);
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  /**
   * A signal to a group also reaches the child that a member is forking. A group in the worker's
   * own terminal session may hold other people's processes, so only its members get one.
   */
  private static void signal(List<ProcessStat> processes, int signal, long ownSession) {
    processes.stream()
        .filter(
            process ->
                process.group() > 1 && process.session() > 1 && process.session() != ownSession)
        .map(ProcessStat::group)
        .distinct()
        .forEach(group -> kill(-group.intValue(), signal));
    processes.stream()
        .filter(process -> process.pid() > 1)
        .forEach(process -> kill((int) process.pid(), signal));
  }

  private static native int kill(int pid, int signal);
}
