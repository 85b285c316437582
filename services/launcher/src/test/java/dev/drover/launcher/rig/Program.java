package dev.drover.launcher.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running process, and all that it has printed. */
public final class Program implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("drover.patience", 90));

  private final Process process;
  private final Path out;
  private final Path err;

  Program(List<String> command, Path directory, Map<String, String> environment, Path logs) {
    try {
      out = Files.createTempFile(logs, "out", ".txt");
      err = Files.createTempFile(logs, "err", ".txt");
      ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
      builder.environment().clear();
      builder.environment().putAll(environment);
      process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException("The tests need " + command.get(0), e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  public Program type(String text) {
    try {
      process.getOutputStream().write(text.getBytes(UTF_8));
      process.getOutputStream().flush();
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(this.toString(), e);
    }
  }

  /** Waits until either stream matches, and returns the pattern's last group. */
  public String awaitPrinted(String regex) {
    Pattern pattern = Pattern.compile(regex);
    Eventually.holds(
        this::toString, () -> !process.isAlive() || pattern.matcher(out() + err()).find());
    Matcher found = pattern.matcher(out() + err());
    assertThat(found.find()).as("%s in %s", regex, this).isTrue();
    return found.group(found.groupCount());
  }

  public void closeInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Closes stdin, and waits for the exit. */
  public Program finish() {
    closeInput();
    exitCode();
    return this;
  }

  /** Gives a long job more time than most waits have. */
  public Program within(Duration limit) {
    process.onExit().completeOnTimeout(process, limit.toSeconds(), TimeUnit.SECONDS).join();
    return this;
  }

  public int exitCode() {
    Eventually.holds(this::toString, () -> !process.isAlive());
    return process.exitValue();
  }

  /** Waits for exit code 0, and returns stdout. */
  public String succeeds() {
    assertThat(finish().exitCode()).as("%s", this).isZero();
    return out();
  }

  /** Waits for a failure that is explained in one line, with no stack trace, and returns it. */
  public String refusal(int exitCode) {
    assertThat(finish().exitCode()).as("%s", this).isEqualTo(exitCode);
    assertThat(err().lines().filter(line -> !line.startsWith("  ")))
        .singleElement()
        .asString()
        .startsWith("drover: ");
    return err().strip();
  }

  /** SIGKILL. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** SIGTERM, without waiting. */
  public void terminate() {
    process.destroy();
  }

  /** SIGTERM, and SIGKILL if that takes too long. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
    kill();
  }

  @Override
  public String toString() {
    return "process %d, which printed:%n%s%n%s"
        .formatted(pid(), Text.abbreviate(out(), 5000), Text.abbreviate(err(), 5000));
  }

  /** A zombie is not running: in a container, nothing may ever collect it. */
  public static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).flatMap(handle -> handle.info().command()).isPresent();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
