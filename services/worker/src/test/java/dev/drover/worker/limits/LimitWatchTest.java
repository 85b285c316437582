package dev.drover.worker.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.platform.config.SessionLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * What only the guard's own level can show. The tests of real cgroups need {@code
 * -Ddrover.cgroup=own}.
 */
@Tag("tools")
@Timeout(60)
class LimitWatchTest {
  private static final long MEMORY = 32 << 20;

  @TempDir Path directory;
  @AutoClose private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final List<LimitWatch> watches = new ArrayList<>();
  private final List<Breach> breaches = new CopyOnWriteArrayList<>();
  private final String owner = Ids.random();
  private SessionLimits limits = new SessionLimits(MEMORY, 5, null);
  private Cgroups cgroups;

  @AfterEach
  void cleanUp() {
    watches.forEach(LimitWatch::close);
    if (cgroups != null) {
      assertThat(sessionCgroups()).isEmpty();
      cgroups.directories().forEach(group -> group.toFile().delete());
    }
  }

  @Test
  void aWorkerKillsWhatItLeftBeforeACrashAndNothingOfAnotherWorkers() {
    Child left = start(guardOf(owner), "exec env -i sleep 30");
    Child other = start(guardOf("another " + owner), "exec env -i sleep 30");
    await().until(() -> isSleep(left) && isSleep(other));

    watch(owner);
    assertThat(left.exit().join().signal()).isEqualTo("SIGKILL");
    assertThat(isSleep(other)).isTrue();
  }

  @Test
  void aContainerGetsTheMarkAndWiderLimitsThanTheWatchs() {
    assertThat(Restraints.of(7, List.of(), limits).containerOptions())
        .contains(
            "--ulimit=locks=7:7",
            "--memory=41943040",
            "--memory-swap=41943040",
            "--pids-limit=336");
  }

  @Test
  @EnabledIfSystemProperty(named = "drover.cgroup", matches = "own")
  void theKernelStopsMemoryThatTheWatchCannotSeeAndTheNextTurnStartsAfresh() throws IOException {
    useCgroups();
    SessionGuard guard = guardOf(owner);
    Path file = Files.createTempFile(Path.of("/dev/shm"), "drover", null);
    try {
      start(guard, "head -c 100M /dev/zero >" + file).gone().join();
      guard.check();
      assertThat(breaches).containsExactly(Breach.ofMemory(MEMORY));
      assertThat(Files.size(file)).isBetween(MEMORY / 2, MEMORY);

      guard.begin();
      assertThat(start(guard, "perl -e '$x = q(x); $x x= 2e7'").exit().join().succeeded()).isTrue();
      guard.check();
      assertThat(breaches).hasSize(1);
    } finally {
      Files.delete(file);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "drover.cgroup", matches = "own")
  void theKernelRefusesForksPastTheCeilingWhileTheWatchIsHeldUp() throws IOException {
    limits = new SessionLimits(null, 1, null);
    useCgroups();
    SessionGuard guard = guardOf(owner);
    synchronized (watches.get(0).census) {
      start(
              guard,
              "exec perl -e 'for (1..190) { $p = fork; last unless defined $p; $p or sleep 20, exit; $n++ } open F, q(>n); print F $n'")
          .exit()
          .join();
    }
    guard.check();
    assertThat(directory.resolve("n")).hasContent(String.valueOf(Threads.allowedWith(1) - 1));
    assertThat(breaches).singleElement().asString().contains("limits.sessionProcesses (1)");
  }

  @Test
  @EnabledIfSystemProperty(named = "drover.cgroup", matches = "own")
  void theCgroupsThatACrashLeftAreEmptiedAndRemoved() throws IOException {
    useCgroups();
    Child left = start(guardOf(owner), "exec sleep 30");
    await().until(() -> isSleep(left));
    assertThat(sessionCgroups()).hasSize(1);

    watch(owner);
    assertThat(left.exit().join().signal()).isEqualTo("SIGKILL");
    assertThat(sessionCgroups()).isEmpty();
  }

  /** Below the test's own cgroup. */
  private void useCgroups() throws IOException {
    Cgroups own = Cgroups.of(Path.of("/proc/self")).orElseThrow();
    own.takeOver();
    cgroups = own.child("test-" + owner);
    for (Path group : cgroups.directories()) {
      Files.createDirectory(group);
    }
    if (cgroups.v2()) {
      Cgroups.write(cgroups.memory().resolve("cgroup.subtree_control"), "+memory +pids");
    }
  }

  private List<String> sessionCgroups() {
    return cgroups.childNames().stream().filter(name -> name.startsWith("drover-")).toList();
  }

  private LimitWatch watch(String worker) {
    LimitWatch watch = LimitWatch.start(limits, worker, List.of(), engine, cgroups, null);
    watches.add(watch);
    return watch;
  }

  private SessionGuard guardOf(String worker) {
    SessionFiles files = new SessionFiles(List.of(directory), null, directory.resolve("growth"));
    SessionGuard guard = watch(worker).open(new SessionId("s_1"), () -> files, breaches::add);
    guard.begin();
    return guard;
  }

  private Child start(SessionGuard guard, String script) {
    return engine.start(
        guard.restrain(Launch.of(List.of("sh", "-c", script)).in(directory)),
        (channel, bytes) -> {});
  }

  private static boolean isSleep(Child child) {
    return KernelFiles.read(KernelFiles.of(child.pid(), "comm")).equals("sleep\n");
  }
}
