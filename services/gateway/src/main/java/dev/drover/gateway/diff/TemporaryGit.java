package dev.drover.gateway.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.diff.GitRunner;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Git in a new repository. It reads no setting of the machine, the user or a session, so no
 * attribute can name a program for it to run. Interrupting the thread ends it.
 */
final class TemporaryGit implements GitRunner {
  /** Nothing here outlives the request, so it is neither compressed nor flushed. */
  private static final String SETTINGS =
      "'core.looseCompression=0' 'pack.compression=0' 'core.fsync=none' 'fastimport.unpackLimit=0'";

  private final Path directory;
  private final Map<String, String> variables;

  private TemporaryGit(Path directory, Map<String, String> variables) {
    this.directory = directory;
    this.variables = variables;
  }

  /** {@code directory} is empty. {@code objectFormat} is {@code sha1} or {@code sha256}. */
  static TemporaryGit init(Path directory, String objectFormat) {
    TemporaryGit git =
        new TemporaryGit(
            directory,
            Map.of(
                "PATH",
                requireNonNullElse(System.getenv("PATH"), ""),
                "GIT_DIR",
                directory.resolve("repository").toString(),
                "GIT_WORK_TREE",
                directory.toString(),
                "GIT_CONFIG_NOSYSTEM",
                "1",
                "GIT_ATTR_NOSYSTEM",
                "1",
                "GIT_CONFIG_PARAMETERS",
                SETTINGS));
    git.line("init", "--quiet", "--template=", "--object-format=" + objectFormat);
    return git;
  }

  @Override
  public TemporaryGit with(String variable, Object value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(variable, value.toString());
    return new TemporaryGit(directory, more);
  }

  @Override
  public byte[] run(byte[] input, String... arguments) {
    Path in = directory.resolve("stdin");
    try {
      Files.write(in, input);
    } catch (IOException e) {
      throw Disk.failure("write", in, e);
    }
    return run(in, arguments);
  }

  /** Files stand in for pipes, so that no other thread has to drain them. */
  byte[] run(Path in, String... arguments) {
    Path out = directory.resolve("stdout");
    Path errors = directory.resolve("stderr");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
            .directory(Path.of(variables.getOrDefault("GIT_WORK_TREE", "")).toFile())
            .redirectInput(in.toFile())
            .redirectOutput(out.toFile())
            .redirectError(errors.toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    if (exitCodeOf(builder) != 0) {
      String report = Text.tail(new String(Disk.read(errors), UTF_8), 500);
      throw ErrorCode.GIT_FAILED.exception(
          "git %s failed: %s".formatted(arguments[0], Text.oneLine(report, 500)));
    }
    return Disk.read(out);
  }

  private static int exitCodeOf(ProcessBuilder builder) {
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw ErrorCode.GIT_FAILED.exception(
          "The gateway cannot run git, which this diff needs. Install git 2.31 or later there.", e);
    }
    try {
      return process.waitFor();
    } catch (InterruptedException e) {
      process.destroyForcibly().onExit().join();
      Thread.currentThread().interrupt();
      throw ErrorCode.INTERRUPTED.exception("The diff was interrupted.");
    }
  }
}
