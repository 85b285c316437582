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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Plain files stand in for a pod's cgroup v2. {@code deploy/containers.py} uses a real cgroup. */
@Tag("tools")
@Timeout(60)
class ContainerMemoryTest {
  private static final long MIB = 1 << 20;
  private static final long GIB = 1 << 30;

  @TempDir Path pod;
  @AutoClose private final ProcessEngine engine = ProcessEngine.create(Ids.random());
  private final Map<String, Breach> breaches = new ConcurrentHashMap<>();

  @BeforeEach
  void layOutAPod() throws IOException {
    Files.writeString(pod.resolve("memory.max"), 8 * GIB + "\n");
    Files.writeString(pod.resolve("memory.oom.group"), "1\n");
  }

  @Test
  void theLargestSessionIsKilledBeforeItsPodIsEvenWithNoLimitsSet() throws IOException {
    try (SessionGuard.Factory guards = watch()) {
      Child small = holding(guards, "s_small", 1);
      Child large = holding(guards, "s_large", 60);
      // Only the large session could make up for this excess.
      Files.writeString(pod.resolve("memory.stat"), "anon " + (7 * GIB + 40 * MIB) + "\n");

      assertThat(large.exit().join().signal()).isEqualTo("SIGKILL");
      assertThat(breaches).containsOnlyKeys("s_large");
      assertThat(breaches.get("s_large").cause()).contains("memory limit (8GiB)");
      assertThat(small.exit()).isNotDone();
    }
  }

  @Test
  void aPodThatIsResizedIsHeldToItsNewLimit() throws IOException {
    try (SessionGuard.Factory guards = watch()) {
      Child large = holding(guards, "s_large", 60);
      Files.writeString(pod.resolve("memory.max"), 16 * GIB + "\n");
      Files.writeString(pod.resolve("memory.stat"), "anon " + (15 * GIB + 40 * MIB) + "\n");

      await().until(() -> large.exit().isDone());
      assertThat(breaches.get("s_large").cause()).contains("memory limit (16GiB)");
    }
  }

  @Test
  void withNoLimitsSetNothingIsWatchedUnlessThePodWouldDieAsAWhole() throws IOException {
    Files.writeString(pod.resolve("memory.oom.group"), "0\n");
    assertThat(watch()).isSameAs(SessionGuard.Factory.NONE);

    Files.writeString(pod.resolve("memory.oom.group"), "1\n");
    Files.writeString(pod.resolve("memory.max"), "max\n");
    assertThat(watch()).isSameAs(SessionGuard.Factory.NONE);
  }

  @Test
  void cachedFilesDoNotCountAndASmallContainerKeepsAQuarterFree() throws IOException {
    Files.writeString(
        pod.resolve("memory.stat"),
        "anon_thp 50\nanon 700\nfile 9000\nshmem 40\npagetables 2\nrss 1\ntotal_rss 760\ntotal_cache 9000\n");
    assertThat(new ContainerMemory(new Cgroups(true, pod, pod), 1000).excess()).isEqualTo(-8);
    assertThat(new ContainerMemory(new Cgroups(false, pod, pod), 1000).excess()).isEqualTo(10);
  }

  @Test
  void aCgroupV1WithItsLargestNumberHasNoLimit() throws IOException {
    Files.writeString(pod.resolve("memory.limit_in_bytes"), "9223372036854771712\n");
    assertThat(ContainerMemory.of(new Cgroups(false, pod, pod))).isEmpty();
  }

  @Test
  void noSessionIsKilledForMemoryThatOthersHold() {
    Map<String, Long> held = Map.of("a", 30L, "b", 40L);
    assertThat(ContainerMemory.victim(held, 70)).contains("b");
    assertThat(ContainerMemory.victim(held, 71)).isEmpty();
  }

  private SessionGuard.Factory watch() {
    Optional<Cgroups> own = Optional.of(new Cgroups(true, pod, pod));
    return LimitWatch.start(SessionLimits.NONE, Ids.random(), List.of(), engine, own);
  }

  private Child holding(SessionGuard.Factory guards, String session, int mebibytes) {
    SessionFiles files = new SessionFiles(List.of(pod), null, pod.resolve("growth"));
    SessionGuard guard =
        guards.open(new SessionId(session), () -> files, breach -> breaches.put(session, breach));
    guard.begin();
    String script = "$x = q(x); $x x= $ARGV[0] << 20; mkdir $ARGV[1]; sleep 60";
    Launch perl = Launch.of(List.of("perl", "-e", script, String.valueOf(mebibytes), session));
    Child child = engine.start(guard.restrain(perl.in(pod)), (channel, bytes) -> {});
    await().until(() -> Files.exists(pod.resolve(session)));
    return child;
  }
}
