package dev.drover.worker.limits;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The cgroup that the worker has been given, in which each session gets one of its own.
 *
 * @param memory its directory in the hierarchy of the memory controller
 * @param pids the same as {@code memory} in cgroup v2
 */
record Cgroups(boolean v2, Path memory, Path pids) {
  /** In v2, a cgroup that hands controllers to its children can hold no process itself. */
  private static final String LEAF = "drover-worker";

  /** For no limit, v2 says "max", and v1 a number above this one. */
  private static final long NO_LIMIT_IN_V1 = 1L << 62;

  /** {@code proc} is the worker's directory in {@code /proc}. Empty if it lacks a controller. */
  static Optional<Cgroups> of(Path proc) {
    Optional<Cgroups> unified =
        directoryOf(proc, "")
            .map(own -> own.endsWith(LEAF) ? own.resolve("..").normalize() : own)
            // Only the machine's root has no type. That one is never a worker's.
            .filter(own -> Files.exists(own.resolve("cgroup.type")))
            .filter(
                own ->
                    words(own.resolve("cgroup.controllers")).containsAll(List.of("memory", "pids")))
            .map(own -> new Cgroups(true, own, own));
    return unified.or(
        () ->
            directoryOf(proc, "memory")
                .flatMap(
                    memory ->
                        directoryOf(proc, "pids").map(pids -> new Cgroups(false, memory, pids))));
  }

  /**
   * Root can write to every cgroup, and a desktop's user to that of each terminal. So a cgroup
   * counts as given only if systemd has marked it as delegated or it belongs to a user who is not
   * root, and it holds nothing but the worker.
   */
  boolean isDelegated() {
    Set<Long> ours =
        Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
            .map(ProcessHandle::pid)
            .collect(Collectors.toSet());
    return v2
        && Files.isWritable(memory.resolve("cgroup.subtree_control"))
        && (isMarkedAsDelegated() || belongsToThisUser())
        && ours.containsAll(processesIn(memory));
  }

  /** Readies it to hold the sessions' cgroups. */
  void takeOver() throws IOException {
    for (Path directory : directories()) {
      if (!Files.isWritable(directory)) {
        throw new AccessDeniedException(directory.toString());
      }
    }
    if (v2) {
      Path leaf = Files.createDirectories(memory.resolve(LEAF));
      for (long pid : processesIn(memory)) {
        try {
          write(leaf.resolve("cgroup.procs"), pid);
        } catch (IOException e) {
          if (ProcessHandle.of(pid).isPresent()) {
            throw e;
          }
        }
      }
      write(memory.resolve("cgroup.subtree_control"), "+memory +pids");
    }
  }

  /** The most memory that the worker and its sessions may use together, if that is known. */
  OptionalLong memoryLimit() {
    long bytes = KernelFiles.number(KernelFiles.read(memory.resolve(memoryLimitFile())), "");
    return bytes > 0 && bytes < NO_LIMIT_IN_V1 ? OptionalLong.of(bytes) : OptionalLong.empty();
  }

  String memoryLimitFile() {
    return v2 ? "memory.max" : "memory.limit_in_bytes";
  }

  Cgroups child(String name) {
    return new Cgroups(v2, memory.resolve(name), pids.resolve(name));
  }

  List<String> childNames() {
    return directories().stream()
        .flatMap(directory -> KernelFiles.names(directory).stream())
        .distinct()
        .toList();
  }

  List<Path> directories() {
    return Stream.of(memory, pids).distinct().toList();
  }

  static List<Long> processesIn(Path directory) {

    return words(directory.resolve("cgroup.procs")).stream().map(Long::valueOf).toList();
  }

  static void write(Path file, Object value) throws IOException {
    Files.writeString(file, value.toString());
  }

  /** {@code controller} is empty for v2. */
  private static Optional<Path> directoryOf(Path proc, String controller) {
    List<Mount> mounts =
        Mount.listedIn(proc.resolve("mountinfo")).stream()
            .filter(
                mount ->
                    controller.isEmpty()
                        ? mount.type().equals("cgroup2")
                        : mount.type().equals("cgroup") && mount.options().contains(controller))
            .toList();
    return KernelFiles.read(proc.resolve("cgroup"))
        .lines()
        .map(line -> line.split(":", 3))
        .filter(
            fields -> fields.length == 3 && List.of(fields[1].split(",", -1)).contains(controller))
        .map(fields -> Path.of(fields[2]))
        // A cgroup outside the worker's namespace is shown with "..".
        .filter(own -> own.equals(own.normalize()))
        .flatMap(
            own ->
                mounts.stream()
                    .filter(mount -> own.startsWith(mount.root()))
                    .map(
                        mount ->
                            Path.of(mount.point()).resolve(Path.of(mount.root()).relativize(own))))
        // In a container, a later mount may cover an earlier one.
        .reduce((earlier, later) -> later);
  }

  private boolean isMarkedAsDelegated() {
    try {
      return Arrays.equals((byte[]) Files.getAttribute(memory, "user:delegate"), new byte[] {'1'});
    } catch (IOException | UnsupportedOperationException | IllegalArgumentException unmarked) {
      return false;
    }
  }

  private boolean belongsToThisUser() {
    try {
      Object owner = Files.getAttribute(memory, "unix:uid");
      return !owner.equals(0)
          && owner.equals(Files.getAttribute(KernelFiles.PROC.resolve("self"), "unix:uid"));
    } catch (IOException gone) {
      return false;
    }
  }

  private static List<String> words(Path file) {
    return Pattern.compile("\\s+")
        .splitAsStream(KernelFiles.read(file))
        .filter(word -> !word.isEmpty())
        .toList();
  }
}
