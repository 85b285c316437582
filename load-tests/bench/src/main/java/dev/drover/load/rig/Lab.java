package dev.drover.load.rig;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One work's scratch directory, and all that it has started. Closing it leaves nothing behind. */
public final class Lab implements AutoCloseable {
  public static final String LOOPBACK = "127.0.0.1";
  public static final Path ROOT = Path.of(System.getProperty("drover.root", "")).toAbsolutePath();
  public static final Path BENCH = ROOT.resolve("load-tests/bench");
  public static final Path AGENT = BENCH.resolve("agent.py");

  private static final int MAX_SETTLING_SECONDS = 60;

  private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
  private final Path scratch;
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final Thread onSignal = new Thread(this::release);

  public Lab() {
    try {
      scratch = Files.createTempDirectory("drover-bench");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    owned.push(this::deleteScratch);
    Runtime.getRuntime().addShutdownHook(onSignal);
  }

  /** The one event loop of all clients. */
  public Vertx vertx() {
    return vertx;
  }

  /** In the scratch directory, which is also every process's home. */
  public Path path(String name) {
    return scratch.resolve(name);
  }

  public Path write(String name, String content) {
    try {
      Files.createDirectories(requireNonNull(path(name).getParent()));
      return Files.writeString(path(name), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The size of the files under a directory, or 0 if there is none. */
  public long bytesIn(String name) {
    return bytesIn(name, file -> true);
  }

  /** Blocks until that size has stopped changing. */
  public long settledBytesIn(String name) {
    long before;
    long now = bytesIn(name);
    int rounds = 0;
    do {
      before = now;
      Waits.idle(Duration.ofSeconds(1));
      now = bytesIn(name);
    } while (now != before && ++rounds < MAX_SETTLING_SECONDS);
    return now;
  }

  /** The first file of that name under a directory. */
  public Path find(String directory, String fileName) {
    try (Stream<Path> all = Files.walk(path(directory))) {
      return all.filter(file -> file.endsWith(fileName)).findFirst().orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void delete(String name) {
    Disk.delete(path(name));
  }

  long bytesIn(String name, Predicate<Path> counted) {
    return bytesIn(path(name).toFile(), counted);
  }

  /** A file that a running service removes meanwhile counts as empty. */
  private static long bytesIn(File file, Predicate<Path> counted) {
    File[] children = file.listFiles();
    if (children == null) {
      return counted.test(file.toPath()) ? file.length() : 0;
    }
    return Stream.of(children).mapToLong(child -> bytesIn(child, counted)).sum();
  }

  public <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** The process inherits only the PATH, and {@code DROVER_JAVA_OPTS} for a profiler. */
  public Program start(Map<String, String> variables, List<String> command) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("HOME", scratch.toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    for (String name : List.of("PATH", "DROVER_JAVA_OPTS")) {
      environment.put(name, System.getenv().getOrDefault(name, ""));
    }
    return own(new Program(command, environment, scratch, path(Ids.random() + ".log")));
  }

  /** Blocks for what a command prints. */
  public String run(String... command) {
    return start(Map.of(), List.of(command)).finish();
  }

  /** Blocks for a shell script, which may take minutes. It gets the arguments as $1 and so on. */
  public void shell(String script, Object... arguments) {
    List<String> command = new ArrayList<>(List.of("sh", "-ec", script + "\necho Finished.", "sh"));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    start(Map.of(), command).awaitLine("Finished.");
  }

  /** The interpreter itself, since a version manager's wrapper would slow each agent's start. */
  public String python() {
    return run("python3", "-c", "import sys; print(sys.executable)").strip();
  }

  public static int freePort() {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    vertx.close().await();
    release();
    Runtime.getRuntime().removeShutdownHook(onSignal);
  }

  private void release() {
    for (AutoCloseable last = owned.poll(); last != null; last = owned.poll()) {
      try {
        last.close();
      } catch (Exception e) {
        System.err.println("Could not clean up in " + scratch + ": " + e);
      }
    }
  }

  private void deleteScratch() throws IOException {
    try (Stream<Path> all = Files.walk(scratch)) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
