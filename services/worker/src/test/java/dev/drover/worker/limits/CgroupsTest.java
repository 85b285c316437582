package dev.drover.worker.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.platform.config.SessionLimits;
import dev.drover.platform.config.SessionLimits.CgroupUse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plain files stand in for cgroup v2 here. They show what the worker decides and writes, and not
 * what a kernel does.
 */
@Tag("tools")
class CgroupsTest {
  private static final long SELF = ProcessHandle.current().pid();
  private static final SessionLimits AUTO = new SessionLimits(64L << 20, 10, null);
  private static final SessionLimits OWN = new SessionLimits(64L << 20, 10, null, CgroupUse.OWN);

  @TempDir Path directory;
  private Path proc;
  private Path mount;
  private Path service;

  @BeforeEach
  void layOutAService() throws IOException {
    proc = Files.createDirectory(directory.resolve("proc"));
    mount = directory.resolve("cgroup fs");
    service = Files.createDirectories(mount.resolve("system.slice/drover.service"));
    Files.writeString(
        proc.resolve("mountinfo"),
        "35 24 0:30 / %s rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
            .formatted(mount.toString().replace(" ", "\\040")));
    runIn("/system.slice/drover.service");
    for (Path group : List.of(mount, service)) {
      Files.writeString(group.resolve("cgroup.controllers"), "cpu memory pids\n");
      Files.writeString(group.resolve("cgroup.subtree_control"), "");
      Files.writeString(group.resolve("cgroup.procs"), SELF + "\n");
    }
    Files.writeString(service.resolve("cgroup.type"), "domain\n");
  }

  @Test
  void aWorkerMovesToALeafOfTheCgroupThatItIsGivenAndFindsThatCgroupAgain() throws IOException {
    assertThat(given(OWN)).contains(new Cgroups(true, service, service));
    assertThat(service.resolve("drover-worker/cgroup.procs")).hasContent(String.valueOf(SELF));
    assertThat(service.resolve("cgroup.subtree_control")).hasContent("+memory +pids");

    runIn("/system.slice/drover.service/drover-worker");
    assertThat(given(OWN)).contains(new Cgroups(true, service, service));
  }

  @Test
  void aCgroupIsTakenUnaskedOnlyIfItIsDelegatedAndHoldsNothingElse() throws IOException {
    if (Files.getAttribute(service, "unix:uid").equals(0)) {
      assertThat(given(AUTO)).as("being root is not enough").isEmpty();
      Files.setAttribute(service, "user:delegate", new byte[] {'1'});
    }
    Files.writeString(service.resolve("cgroup.procs"), "1\n" + SELF + "\n");
    assertThat(given(AUTO)).isEmpty();
    assertThat(service.resolve("drover-worker")).doesNotExist();

    Files.writeString(service.resolve("cgroup.procs"), SELF + "\n");
    assertThat(given(new SessionLimits(1L, 1, null, CgroupUse.NEVER))).isEmpty();
    assertThat(given(AUTO)).isPresent();
  }

  @Test
  void theMachinesRootAndACgroupWithoutTheControllersAreNeverTaken() throws IOException {
    Files.writeString(service.resolve("cgroup.controllers"), "cpu pids\n");
    for (String own : List.of("/", "/system.slice/drover.service", "/../elsewhere")) {
      runIn(own);
      assertThat(given(AUTO)).isEmpty();
      assertThatThrownBy(() -> given(OWN)).hasMessageContaining("limits.cgroup is own, but");
    }
  }

  @Test
  void aSessionsCgroupHasNoSwapDiesAsAWholeAndReportsOnlyItsOwnLimits() throws IOException {
    Path group = Files.createDirectory(service.resolve("session"));
    Files.createFile(group.resolve("memory.swap.max"));
    Files.createFile(group.resolve("memory.oom.group"));
    SessionCgroup cgroup = new SessionCgroup(given(OWN).orElseThrow().child("session"), OWN);
    cgroup.create();
    assertThat(
            Stream.of("memory.max", "memory.swap.max", "memory.oom.group", "pids.max")
                .map(name -> KernelFiles.read(group.resolve(name))))
        .containsExactly("67108864", "0", "1", "208");

    Files.writeString(group.resolve("memory.events"), "low 0\nmax 9\noom 0\noom_kill 1\n");
    assertThat(cgroup.breach()).isEmpty();
    Files.writeString(group.resolve("pids.events"), "max 2\n");
    assertThat(cgroup.breach()).contains(Breach.ofThreads(10));
    Files.writeString(group.resolve("memory.events"), "low 0\nmax 9\noom 1\noom_kill 2\n");
    assertThat(cgroup.breach()).contains(Breach.ofMemory(64 << 20));
  }

  @Test
  void aContainersOwnCgroupIsFoundWhereItsMountCoversTheMachines() throws IOException {
    Files.writeString(
        proc.resolve("mountinfo"),
        """
        1 0 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory
        2 0 0:40 / /sys/fs/cgroup/pids rw - cgroup cgroup rw,pids
        3 0 0:36 /pod/worker /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory
        4 0 0:40 /pod/worker /sys/fs/cgroup/pids ro - cgroup cgroup rw,pids
        """);
    Files.writeString(proc.resolve("cgroup"), "8:pids:/pod/worker\n4:memory:/pod/worker\n");
    assertThat(Cgroups.of(proc).map(Cgroups::memory)).contains(Path.of("/sys/fs/cgroup/memory"));
  }

  private void runIn(String cgroup) throws IOException {
    Files.writeString(proc.resolve("cgroup"), "0::" + cgroup + "\n");
  }

  private Optional<Cgroups> given(SessionLimits limits) {
    return LimitWatch.given(limits, Cgroups.of(proc));
  }
}
