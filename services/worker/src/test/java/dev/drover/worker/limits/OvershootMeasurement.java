package dev.drover.worker.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SessionLimits.CgroupUse;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Prints the figures of docs/operating/limits.md. It runs only when it is named. Every script is
 * bounded in itself.
 */
class OvershootMeasurement {
  private static final long MIB = 1 << 20;
  private static final int ROUNDS = 10;

  @TempDir Path directory;
  @AutoClose private final ProcessEngine engine = ProcessEngine.create(Ids.random());

  @Test
  void memory() {
    measure(
        "MiB held, of 64 allowed and 450 tried",
        64 * MIB,
        null,
        null,
        "exec perl -e '$| = 1; for $n (1..450) { $x[$n] = q(x); $x[$n] x= 1 << 20; print qq($n\\n) } sleep 20' >count",
        this::lastCount);
  }

  @Test
  void processes() {
    measure(
        "processes, of 5 allowed and 195 tried",
        null,
        5,
        null,
        "for n in $(seq 195); do sleep 20 & echo $n; done >count; wait",
        this::lastCount);
  }

  @Test
  void disk() {
    measure(
        "MiB written, of 64 allowed and 500 tried",
        null,
        null,
        64 * MIB,
        "head -c 500M /dev/zero >big; sleep 20",
        () -> directory.resolve("big").toFile().length() / MIB);
  }

  private void measure(
      String what, Long memory, Integer processes, Long disk, String script, LongSupplier reached) {
    CgroupUse cgroup =
        CgroupUse.valueOf(System.getProperty("drover.cgroup", "never").toUpperCase(Locale.ROOT));
    SessionLimits limits = new SessionLimits(memory, processes, disk, cgroup);
    SessionFiles files = new SessionFiles(List.of(directory), null, directory.resolve("growth"));
    List<Breach> breaches = new CopyOnWriteArrayList<>();
    List<Long> figures = new ArrayList<>();
    try (SessionGuard.Factory watch = LimitWatch.start(limits, Ids.random(), List.of(), engine)) {
      SessionGuard guard = watch.open(new SessionId("s_1"), () -> files, breaches::add);
      for (int round = 0; round < ROUNDS; round++) {
        guard.begin();
        // Each round starts at another point between two looks.
        Launch launch =
            Launch.of(List.of("sh", "-c", "sleep 0.1%d; %s".formatted(round, script)))
                .in(directory);
        engine.start(guard.restrain(launch), (channel, bytes) -> {}).gone().join();
        guard.check();
        figures.add(reached.getAsLong());
        Disk.delete(directory.resolve("big"));
      }
    }
    assertThat(breaches).hasSize(ROUNDS);
    System.out.println(what + ": " + figures.stream().sorted().toList());
  }

  private long lastCount() {
    return KernelFiles.read(directory.resolve("count")).lines().count();
  }
}
