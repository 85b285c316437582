package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A look at the system's live processes. Only Linux shows their sessions and marks. */
final class ProcessTable {
  private static final String PROC = "/proc/";
  private static final long UNKNOWN = -1;
  private static final int START_FIELD = 19;

  /** Empty where there is no /proc. */
  private static final Optional<Long> OWN_START =
      stat(ProcessHandle.current().pid()).map(Stat::started);

  /** One process. Its handle remembers its start time, so a reused pid is never signalled. */
  record Row(ProcessHandle handle, long parent, long session, String mark) {}

  /** The start is in clock ticks since the boot. */
  private record Stat(long parent, long session, long started) {}

  private ProcessTable() {}

  static List<Row> read() {
    return read(0);
  }

  /** Has all that can descend from this process. On Linux it leaves out the older, to cost less. */
  static List<Row> readRecent() {
    return read(OWN_START.orElse(0L));
  }

  private static List<Row> read(long startedSince) {
    long self = ProcessHandle.current().pid();
    boolean linux = OWN_START.isPresent();
    try (Stream<ProcessHandle> all = linux ? listed(startedSince) : ProcessHandle.allProcesses()) {
      return all.filter(handle -> handle.pid() > 1 && handle.pid() != self)
          .flatMap(handle -> linux ? fromProc(handle).stream() : Stream.of(fromJdk(handle)))
          .toList();
    }
  }

  private static Stream<ProcessHandle> listed(long startedSince) {
    return Stream.of(requireNonNullElse(new File(PROC).list(), new String[0]))
        .filter(name -> Character.isDigit(name.charAt(0)))
        .map(Long::valueOf)
        .filter(pid -> stat(pid).filter(stat -> stat.started() >= startedSince).isPresent())
        .flatMap(pid -> ProcessHandle.of(pid).stream());
  }

  private static Row fromJdk(ProcessHandle handle) {
    return new Row(handle, handle.parent().map(ProcessHandle::pid).orElse(UNKNOWN), UNKNOWN, "");
  }

  /** Reads after the handle was taken, so that no process answers for a later one with its pid. */
  private static Optional<Row> fromProc(ProcessHandle handle) {
    return stat(handle.pid())
        .map(stat -> new Row(handle, stat.parent(), stat.session(), mark(handle)));
  }

  /** Empty for a zombie. */
  private static Optional<Stat> stat(long pid) {
    // The format is "pid (name) state parent group session ...", and the name may hold anything.
    String line = procFile(pid, "stat");
    String[] fields = line.substring(line.lastIndexOf(')') + 1).strip().split(" ", START_FIELD + 2);
    if (fields.length <= START_FIELD || fields[0].equals("Z")) {
      return Optional.empty();
    }
    return Optional.of(
        new Stat(
            Long.parseLong(fields[1]),
            Long.parseLong(fields[3]),
            Long.parseLong(fields[START_FIELD])));
  }

  private static String mark(ProcessHandle handle) {
    String variables = "\0" + procFile(handle.pid(), "environ") + "\0";
    String name = "\0" + Environment.MARK + "=";
    int at = variables.indexOf(name);
    return at < 0 ? "" : variables.substring(at + name.length(), variables.indexOf('\0', at + 1));
  }

  /** Empty if the process has gone, or belongs to another user. */
  private static String procFile(long pid, String name) {
    try (InputStream file = new FileInputStream(PROC + pid + "/" + name)) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }
}
