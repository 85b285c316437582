package dev.drover.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.drover.model.Ids;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Finds each session's processes. Thread-safe.
 *
 * <p>A daemon leaves its parent and its process group, and many overwrite their variables. So a
 * session's mark is a number in a resource limit, the one on file locks, which Linux passes to
 * every descendant, shows to every user, and has not enforced since 2.4.25.
 */
final class ProcessCensus {
  private static final int SERIAL_BITS = 24;
  private static final int OWNER_BITS = 37;
  private static final long NO_MARK = 0;
  private static final int TICKS_PER_SECOND = 100;
  private static final int SECONDS_TO_TAKE_A_MARK = 10;

  private record Member(long mark, long started) {}

  private final long self = ProcessHandle.current().pid();
  private final long ownerBits;
  private final AtomicLong serial = new AtomicLong();
  private final Map<Long, Member> members = new HashMap<>();

  /** These are not read again, so a look costs little on a machine with many other processes. */
  private final Set<Long> strangers = new HashSet<>();

  /** {@code owner} is the same after a crash, and differs from that of every other worker. */
  ProcessCensus(String owner) {
    long hash = ByteBuffer.wrap(Ids.sha256().digest(owner.getBytes(UTF_8))).getLong();
    this.ownerBits = (1L << OWNER_BITS) | (hash >>> (Long.SIZE - OWNER_BITS));
  }

  long newMark() {
    return (ownerBits << SERIAL_BITS) | (serial.incrementAndGet() % (1 << SERIAL_BITS));
  }

  /** A command for {@code sh}. Bash calls that limit -x, and dash -w. */
  static String commandToTake(long mark) {
    return "{ ulimit -S -x %d 2>/dev/null || ulimit -S -w %d; }".formatted(mark, mark);
  }

  /** From the text of {@code /proc/PID/limits}. */
  static long markIn(String limits) {
    return KernelFiles.number(limits, "Max file locks");
  }

  /** Blocks. The processes of each mark, also those that an earlier run of this worker left. */
  synchronized Map<Long, List<ProcessStat>> look() {
    // Parents mostly have lower pids, and so are placed before their children.
    Set<Long> pids =
        KernelFiles.names(KernelFiles.PROC).stream()
            .map(Longs::tryParse)
            .filter(Objects::nonNull)
            .collect(Collectors.toCollection(TreeSet::new));
    strangers.retainAll(pids);
    members.keySet().retainAll(pids);
    Map<Long, List<ProcessStat>> found = new HashMap<>();
    for (long pid : pids) {
      if (pid != self && !strangers.contains(pid)) {
        ProcessStat.of(pid).ifPresent(process -> place(process, found));
      }
    }
    return found;
  }

  private void place(ProcessStat process, Map<Long, List<ProcessStat>> found) {
    long mark = markOf(process);
    if (mark != NO_MARK) {
      members.put(process.pid(), new Member(mark, process.started()));
      // A zombie that the session cannot collect is not the session's fault.
      if (!process.zombie() || members.containsKey(process.parent())) {
        found.computeIfAbsent(mark, first -> new ArrayList<>()).add(process);
      }
    } else if (hasHadTimeForAMark(process)) {
      strangers.add(process.pid());
    }
  }

  private long markOf(ProcessStat process) {
    Member known = members.remove(process.pid());
    if (known != null && known.started() == process.started()) {
      return known.mark();
    }
    Member parent = members.get(process.parent());
    if (parent != null) {
      return parent.mark();
    }
    long mark = markIn(KernelFiles.read(KernelFiles.of(process.pid(), "limits")));
    return mark >> SERIAL_BITS == ownerBits ? mark : NO_MARK;
  }

  /** A wrapper, or the first process of a container, gets its mark a moment after it starts. */
  private static boolean hasHadTimeForAMark(ProcessStat process) {
    long uptimeSeconds =
        KernelFiles.number(KernelFiles.read(KernelFiles.PROC.resolve("uptime")), "");
    return uptimeSeconds - process.started() / TICKS_PER_SECOND > SECONDS_TO_TAKE_A_MARK;
  }
}
