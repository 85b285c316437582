package dev.drover.worker.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Asks {@code du} for sizes. Unlike the JDK it sees blocks, so a sparse file counts for what it
 * takes and a hard link counts once, and it reads trees of any depth.
 */
final class Du {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final Pattern LINE = Pattern.compile("^(\\d+)\\t/", Pattern.MULTILINE);

  /** Their lines fit in a pipe, which is read only after the exit. */
  static final int MAX_PATHS = 500;

  private Du() {}

  /** Blocks. Follows no link and enters no other file system. */
  static long bytesIn(List<Path> directories) {
    return run("-skx", directories).stream().mapToLong(Long::longValue).sum();
  }

  /** Blocks. GNU's du counts a directory once, so naming the others first leaves them out. */
  static long bytesIn(Path directory, List<Path> without) {
    List<Long> sizes = run("-skx", Stream.concat(without.stream(), Stream.of(directory)).toList());
    return sizes.isEmpty() ? 0 : sizes.get(sizes.size() - 1);
  }

  /** Blocks. Of the files that the links lead to. */
  static long bytesBehind(List<Path> links) {
    return run("-skxH", links).stream().mapToLong(Long::longValue).sum();
  }

  /** Its exit status says nothing, as a file that is deleted meanwhile makes it fail. */
  private static List<Long> run(String options, List<Path> paths) {
    if (paths.isEmpty()) {
      return List.of();
    }
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(Stream.of("du", options), paths.stream().map(Path::toString))
                    .toList())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    try {
      Process du = builder.start();
      try {
        if (!du.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
          throw failure("du ran past " + Durations.format(PATIENCE));
        }
        return LINE.matcher(new String(du.getInputStream().readAllBytes(), UTF_8))
            .results()
            .map(line -> Long.parseLong(line.group(1)) << 10)
            .toList();
      } finally {
        du.destroyForcibly();
      }
    } catch (IOException e) {
      throw failure(String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("the worker is closing");
    }
  }

  private static DroverException failure(String why) {
    return ErrorCode.DISK_ERROR.exception(
        "The worker cannot measure files for limits.sessionDisk: %s.".formatted(why));
  }
}
