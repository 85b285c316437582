package dev.drover.load.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a running JVM costs. Sizes are in KiB. */
public final class Footprint {
  private static final Pattern HEAP = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

  private final Lab lab;
  private final long pid;
  private final Path proc;

  public Footprint(Lab lab, Program jvm) {
    this.lab = lab;
    this.pid = jvm.pid();
    this.proc = Path.of("/proc", String.valueOf(pid));
  }

  public long resident() {
    return status("VmRSS");
  }

  public long threads() {
    return status("Threads");
  }

  public long descriptors() {
    return list(proc.resolve("fd")).size();
  }

  /** The objects that a full collection leaves. */
  public long liveHeap() {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Matcher total = HEAP.matcher(lab.run(jcmd, String.valueOf(pid), "GC.class_histogram"));
    if (!total.find()) {
      throw new IllegalStateException("jcmd gave no total of the heap.");
    }
    return Long.parseLong(total.group(1)) / 1024;
  }

  /** The processor time of all its threads so far, to a hundredth of a second. */
  public Duration cpu() {
    return ProcessHandle.of(pid).flatMap(jvm -> jvm.info().totalCpuDuration()).orElseThrow();
  }

  /** In bytes, what it has written to files. Linux counts these in whole pages. */
  public long bytesWritten() {
    return number("io", "write_bytes");
  }

  private long status(String field) {
    return number("status", field);
  }

  private long number(String file, String field) {
    try (Stream<String> lines = Files.lines(proc.resolve(file))) {
      String line = lines.filter(each -> each.startsWith(field + ":")).findAny().orElseThrow();
      return Long.parseLong(line.replaceAll("\\D", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Path> list(Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
