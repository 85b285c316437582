package dev.drover.worker.limits;

import dev.drover.agent.process.Restraint;
import dev.drover.platform.config.SessionLimits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Writes what puts a session's processes under its limits, before their programs run. */
final class Restraints {
  /** If the machine runs out of memory, the kernel takes an agent and not the worker. */
  private static final int OOM_SCORE = 1000;

  private Restraints() {}

  /**
   * {@code entrances} are the {@code cgroup.procs} files of the session's cgroup, if it has one.
   */
  static Restraint of(long mark, List<Path> entrances, SessionLimits limits) {
    String script =
        ProcessCensus.commandToTake(mark)
            + " || exit 125; { echo %d >/proc/self/oom_score_adj; } 2>/dev/null; "
                .formatted(OOM_SCORE)
            + "echo $$ >\"$1\" || exit 125; shift; ".repeat(entrances.size())
            + "exec \"$@\"";
    List<String> wrapper = new ArrayList<>(List.of("/bin/sh", "-c", script, "drover-limits"));
    entrances.forEach(file -> wrapper.add(file.toString()));
    return new Restraint(List.copyOf(wrapper), containerOptions(mark, limits));
  }

  /** The engine's limits are a backstop. The watch should act first, as only it can say why. */
  private static List<String> containerOptions(long mark, SessionLimits limits) {
    List<String> options = new ArrayList<>();
    options.add("--ulimit=locks=%d:%d".formatted(mark, mark));
    options.add("--oom-score-adj=" + OOM_SCORE);
    Long memory = limits.memoryBytes();
    if (memory != null) {
      long backstop = memory + memory / 4;
      Collections.addAll(options, "--memory=" + backstop, "--memory-swap=" + backstop);
      // As in bubblewrap. In the container's own layer, no limit would count these files.
      Stream.of("/tmp", "/var/tmp")
          .forEach(path -> options.add("--tmpfs=" + path + ":rw,exec,mode=1777"));
    }
    Integer processes = limits.processes();
    if (processes != null) {
      options.add("--pids-limit=" + 2 * Threads.allowedWith(processes));
    }
    return List.copyOf(options);
  }
}
