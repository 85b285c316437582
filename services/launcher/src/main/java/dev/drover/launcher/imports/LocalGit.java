package dev.drover.launcher.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the user's own git, to read. It takes no lock, and runs no hook. */
final class LocalGit {
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  private final Path directory;
  private final Path temporary;
  private final List<String> options;

  /** What git has printed, and whether it has succeeded. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Result(boolean succeeded, byte[] out, String err) {
    String text() {
      return new String(out, UTF_8).replaceFirst("\\r?\\n\\z", "");
    }
  }

  /**
   * @param options those that come before git's command
   */
  LocalGit(Path directory, Path temporary, String... options) {
    this.directory = directory;
    this.temporary = temporary;
    this.options = List.of(options);
  }

  /** Throws if git fails. */
  Result run(String... arguments) {
    Result result = call(arguments);
    if (!result.succeeded()) {
      throw failure(arguments[0], result);
    }
    return result;
  }

  /** Empty if git says no. */
  Optional<String> ask(String... arguments) {
    return Optional.of(call(arguments)).filter(Result::succeeded).map(Result::text);
  }

  Optional<String> commitOf(String revision) {
    return ask("rev-parse", "--verify", "--quiet", revision + "^{commit}");
  }

  static DroverException failure(String command, Result result) {
    return ErrorCode.GIT_FAILED.exception(
        "git %s failed: %s".formatted(command, Text.oneLine(result.err(), 500)));
  }

  Result call(String... arguments) {
    Path out = temporary.resolve("git.out");
    Path err = temporary.resolve("git.err");
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.of(
                        List.of("git", "--no-optional-locks", "-c", "core.fsmonitor=false"),
                        options,
                        List.of(arguments))
                    .flatMap(List::stream)
                    .toList())
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().put("LC_ALL", "C");
    try {
      Process git = builder.start();
      git.getOutputStream().close();
      if (!git.waitFor(PATIENCE.toMinutes(), TimeUnit.MINUTES)) {
        git.destroyForcibly();
        throw ErrorCode.GIT_FAILED.exception(
            "git %s has not ended in %d minutes.".formatted(arguments[0], PATIENCE.toMinutes()));
      }
      return new Result(git.exitValue() == 0, Disk.read(out), new String(Disk.read(err), UTF_8));
    } catch (IOException e) {
      throw ErrorCode.COMMAND_NOT_FOUND.exception("An import needs git on your PATH.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ErrorCode.INTERRUPTED.exception("The import was interrupted.", e);
    }
  }
}
