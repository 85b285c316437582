package dev.drover.load.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A child process, whose output goes to a file. */
public final class Program implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Closing it lets a frozen process go on. */
  public interface Freeze extends AutoCloseable {
    @Override
    void close();
  }

  private final Process process;
  private final Path log;
  private final long began = System.nanoTime();

  Program(List<String> command, Map<String, String> environment, Path directory, Path log) {
    this.log = log;
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    try {
      process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot run %s. Install it, and put it on the PATH.".formatted(command.get(0)), e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - began);
  }

  /** Blocks for the first whole line with these words, and returns what follows them. */
  public String awaitLine(String words) {
    return await(
        "print '" + words + "'",
        () -> {
          String output = output();
          int start = output.indexOf(words);
          int end = output.indexOf('\n', start);
          return start < 0 || end < 0
              ? Optional.empty()
              : Optional.of(output.substring(start + words.length(), end).strip());
        });
  }

  /** Blocks until the probe finds something, and fails if the process ends first. */
  public <T> T await(String what, Supplier<Optional<T>> probe) {
    return Waits.forValue(
        "a process to " + what,
        () -> {
          boolean alive = process.isAlive();
          Optional<T> found = probe.get();
          if (found.isEmpty() && !alive) {
            throw new IllegalStateException("A process did not " + what + ": " + output());
          }
          return found;
        });
  }

  /** Blocks until it has succeeded, and returns what it printed. */
  public String finish() {
    if (!endsInTime() || process.exitValue() != 0) {
      throw new IllegalStateException("A command failed: " + output());
    }
    return output();
  }

  /** The process gets no processor time until the result is closed. */
  public Freeze freeze() {
    signal("STOP");
    return () -> signal("CONT");
  }

  public void kill() {
    process.destroyForcibly();
    endsInTime();
  }

  @Override
  public void close() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroy();
    if (!endsInTime()) {
      kill();
    }
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private void signal(String name) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean endsInTime() {
    try {
      return process.waitFor(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
