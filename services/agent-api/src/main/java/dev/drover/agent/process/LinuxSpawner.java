package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.StringArray;
import dev.drover.agent.loop.Loop;
import dev.drover.model.DroverException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Spawns with {@code posix_spawn}. The child leads a new session, so it has no terminal and a
 * Ctrl-C meant for the service misses it. It gets blocking pipes, default signals and no other
 * descriptor.
 */
final class LinuxSpawner implements Spawner {
  /** Larger than any of glibc's opaque spawn and signal structures. */
  private static final int STRUCT_BYTES = 1024;

  private static final int READ_END = 0;
  private static final int WRITE_END = 1;

  private final Poller poller = new Poller();

  private LinuxSpawner() {}

  /** Needs glibc 2.34 for {@code addclosefrom_np}, and Linux 5.3 for {@code pidfd_open}. */
  static Optional<Spawner> ifSupported() {
    try {
      if (Platform.isLinux() && Set.of("x86-64", "aarch64").contains(Platform.ARCH)) {
        LibC.close(openPid(ProcessHandle.current().pid()));
        return Optional.of(new LinuxSpawner());
      }
      return Optional.empty();
    } catch (LinkageError | DroverException e) {
      return Optional.empty();
    }
  }

  @Override
  public Spawned spawn(
      List<String> command, Path directory, Map<String, String> environment, Loop loop) {
    Set<Integer> toClose = new HashSet<>();
    try {
      int[] stdin = pipe(toClose);
      int[] stdout = pipe(toClose);
      int[] stderr = pipe(toClose);
      int[] childEnds = {stdin[READ_END], stdout[WRITE_END], stderr[WRITE_END]};
      int pid = posixSpawn(command, directory, environment, childEnds);
      CompletableFuture<Exit> exit = watchExit(pid, loop);
      return new Spawned(
          pid,
          true,
          () -> LibC.killpg(pid, LibC.SIGKILL),
          new LinuxPipes.Writer(keep(stdin[WRITE_END], toClose, loop)),
          new LinuxPipes.Reader(keep(stdout[READ_END], toClose, loop)),
          new LinuxPipes.Reader(keep(stderr[READ_END], toClose, loop)),
          exit);
    } finally {
      toClose.forEach(LibC::close);
    }
  }

  @Override
  public void close() {
    poller.close();
  }

  private static int[] pipe(Set<Integer> toClose) {
    int[] ends = new int[2];
    LibC.checked(LibC.pipe2(ends, LibC.O_CLOEXEC), "pipe2");
    toClose.addAll(List.of(ends[READ_END], ends[WRITE_END]));
    return ends;
  }

  private Poller.Descriptor keep(int fd, Set<Integer> toClose, Loop loop) {
    toClose.remove(fd);
    LibC.fcntl(fd, LibC.F_SETFL, LibC.O_NONBLOCK);
    return poller.watch(fd, loop);
  }

  private static int posixSpawn(
      List<String> command, Path directory, Map<String, String> environment, int[] childEnds) {
    try (Memory actions = new Memory(STRUCT_BYTES);
        Memory attributes = new Memory(STRUCT_BYTES);
        Memory signals = new Memory(STRUCT_BYTES);
        StringArray argv = strings(command.stream());
        StringArray envp =
            strings(environment.entrySet().stream().map(e -> e.getKey() + "=" + e.getValue()))) {
      LibC.posix_spawn_file_actions_init(actions);
      for (int fd = 0; fd < childEnds.length; fd++) {
        LibC.posix_spawn_file_actions_adddup2(actions, childEnds[fd], fd);
      }
      LibC.posix_spawn_file_actions_addclosefrom_np(actions, childEnds.length);
      LibC.posix_spawn_file_actions_addchdir_np(actions, terminated(directory.toString()));

      LibC.posix_spawnattr_init(attributes);
      LibC.sigemptyset(signals);
      LibC.posix_spawnattr_setsigmask(attributes, signals);
      LibC.sigfillset(signals);
      LibC.posix_spawnattr_setsigdefault(attributes, signals);
      LibC.posix_spawnattr_setflags(
          attributes,
          (short)
              (LibC.POSIX_SPAWN_SETSID | LibC.POSIX_SPAWN_SETSIGMASK | LibC.POSIX_SPAWN_SETSIGDEF));

      int[] pid = new int[1];
      int error =
          LibC.posix_spawn(pid, terminated(command.get(0)), actions, attributes, argv, envp);
      LibC.posix_spawnattr_destroy(attributes);
      LibC.posix_spawn_file_actions_destroy(actions);
      if (error != 0) {
        throw Programs.cannotStart(command.get(0), LibC.strerror(error));
      }
      return pid[0];
    }
  }

  private CompletableFuture<Exit> watchExit(int pid, Loop loop) {
    Poller.Descriptor process;
    try {
      process = poller.watch(openPid(pid), loop);
    } catch (DroverException e) {
      LibC.killpg(pid, LibC.SIGKILL);
      collect(pid);
      throw e;
    }
    CompletableFuture<Exit> exit = new CompletableFuture<>();
    Runnable ended =
        () -> {
          process.close();
          exit.complete(collect(pid));
        };
    process.soon(() -> process.when(LibC.EPOLLIN, ended));
    return exit;
  }

  private static int openPid(long pid) {
    return LibC.checked((int) LibC.syscall(LibC.SYS_PIDFD_OPEN, pid, 0), "pidfd_open");
  }

  private static Exit collect(int pid) {
    int[] status = new int[1];
    LibC.waitpid(pid, status, 0);
    int signal = status[0] & 0x7f;
    if (signal == 0) {
      return new Exit((status[0] >> 8) & 0xff, null, false);
    }
    return Exit.bySignal(signal);
  }

  private static StringArray strings(Stream<String> values) {
    return new StringArray(values.toArray(String[]::new), UTF_8.name());
  }

  private static byte[] terminated(String text) {
    return (text + "\0").getBytes(UTF_8);
  }
}
