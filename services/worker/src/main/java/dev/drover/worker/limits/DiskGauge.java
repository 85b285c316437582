package dev.drover.worker.limits;

import com.google.common.math.LongMath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Measures one session's files against {@code limits.sessionDisk}. A session that starts over the
 * limit may run, so that its agent can delete files, but may not grow. Thread-safe.
 */
final class DiskGauge {
  private static final Duration USUAL_PAUSE = Duration.ofSeconds(5);

  /** With no sign of growth, measuring takes at most one part in this many of the time. */
  private static final int USUAL_SHARE = 50;

  private static final int URGENT_SHARE = 2;

  /** An agent writes its own conversation even while it cleans up. */
  private static final long MAX_ROOM_TO_CLEAN_UP = 16 << 20;

  private static final String DELETED = " (deleted)";

  private final long limit;
  private final SessionFiles files;
  private final @Nullable DirectoryGrowth growth;

  /** What the file systems have lost in free space since the last measurement began. */
  private final AtomicLong written = new AtomicLong();

  /** Used on the watch's thread. */
  private final Map<Path, Long> lastFree = new HashMap<>();

  private long ceiling = Long.MAX_VALUE;
  private long lastUsed;
  private volatile boolean counting;
  private volatile long room;
  private volatile long measuredAtNanos;
  private volatile long tookNanos;

  DiskGauge(long limit, SessionFiles files, List<Path> droversOwn) {
    this.limit = limit;
    this.files = files;
    Path users = files.usersDirectory();
    this.growth = users == null ? null : new DirectoryGrowth(users, droversOwn, files.growthFile());
  }

  /** Blocks. Accepts what is there now, unless the session is already being counted. */
  synchronized void start() {
    if (!counting) {
      long used = used(List.of(), false);
      // What people added meanwhile, such as an upload, takes none of the room to clean up.
      ceiling = LongMath.saturatedAdd(ceiling, Math.max(0, used - lastUsed));
      lowerCeilingTo(used);
      counting = true;
    }
  }

  /** Blocks. For a session with no process left: later changes are not its doing. */
  synchronized void stop() {
    if (counting) {
      counting = false;
      if (growth != null) {
        growth.measure(true);
      }
    }
  }

  /** Blocks. */
  synchronized Optional<Breach> measure(List<ProcessStat> processes) {
    if (!counting) {
      return Optional.empty();
    }
    long used = used(processes, true);
    lowerCeilingTo(used);
    return used > ceiling ? Optional.of(Breach.ofDisk(limit, used)) : Optional.empty();
  }

  /**
   * Cheap. Walking the files is not, so it is due early only when the file system has lost as much
   * free space as the session had room for.
   */
  boolean isDue() {
    if (!counting) {
      return false;
    }
    long lost = 0;
    for (Path directory : files.all()) {
      long free = directory.toFile().getFreeSpace();
      Long before = lastFree.put(directory, free);
      lost = Math.max(lost, before == null ? 0 : before - free);
    }
    long waited = System.nanoTime() - measuredAtNanos;
    return written.addAndGet(lost) > room
        ? waited >= (URGENT_SHARE - 1) * tookNanos
        : waited >= Math.max(USUAL_PAUSE.toNanos(), USUAL_SHARE * tookNanos);
  }

  private void lowerCeilingTo(long used) {
    long toCleanUp = Math.min(MAX_ROOM_TO_CLEAN_UP, limit / 10);
    // Under the limit there is nothing to clean up, and the limit itself holds.
    ceiling = used <= limit ? limit : Math.min(ceiling, used + toCleanUp);
    room = ceiling - used;
    lastUsed = used;
  }

  private long used(List<ProcessStat> processes, boolean bySession) {
    long start = System.nanoTime();
    written.set(0);
    try {
      // The open files first, or one that is deleted during the walk would count twice.
      return Du.bytesBehind(deletedButOpen(processes))
          + Du.bytesIn(files.own())
          + (growth == null ? 0 : growth.measure(bySession));
    } finally {
      measuredAtNanos = System.nanoTime();
      tookNanos = measuredAtNanos - start;
    }
  }

  /** The descriptors of the largest, one for each file. */
  private List<Path> deletedButOpen(List<ProcessStat> processes) {
    List<String> roots = files.all().stream().map(root -> real(root) + "/").toList();
    Map<Object, Path> byFile = new HashMap<>();
    Map<Path, Long> sizes = new HashMap<>();
    for (ProcessStat process : processes) {
      Path descriptors = KernelFiles.of(process.pid(), "fd");
      for (String name : KernelFiles.names(descriptors)) {
        Path link = descriptors.resolve(name);
        String target = KernelFiles.target(link);
        if (target.endsWith(DELETED) && roots.stream().anyMatch(target::startsWith)) {
          unlinkedFile(link)
              .ifPresent(
                  file -> {
                    byFile.put(file.get("fileKey"), link);
                    sizes.put(link, (Long) file.get("size"));
                  });
        }
      }
    }
    return byFile.values().stream()
        .sorted(Comparator.comparingLong(link -> -sizes.getOrDefault(link, 0L)))
        .limit(Du.MAX_PATHS)
        .toList();
  }

  private static Optional<Map<String, Object>> unlinkedFile(Path link) {
    try {
      return Optional.of(Files.readAttributes(link, "unix:nlink,size,fileKey"))
          .filter(file -> Objects.equals(file.get("nlink"), 0));
    } catch (IOException closed) {
      return Optional.empty();
    }
  }

  private static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      return path;
    }
  }
}
