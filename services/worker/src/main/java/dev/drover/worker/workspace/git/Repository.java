package dev.drover.worker.workspace.git;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One of the repositories in a workspace, which may be broken in any way. */
public record Repository(Path top, String gitDirectory) {
  public static Repository at(Path top) {
    return new Repository(top, ".git");
  }

  /** The fields that git writes with {@code -z}. Empty if it fails. */
  public Optional<List<String>> fields(Git git, String... arguments) {
    return attempt(() -> FileNames.split(git.bytes(command(arguments))));
  }

  public Optional<String> ask(Git git, String... arguments) {
    return attempt(() -> git.run(command(arguments)));
  }

  /** Writes stdout to the file. False if git fails. */
  public boolean writes(Git git, Path file, String... arguments) {
    return attempt(
            () -> {
              git.runInto(file, command(arguments));
              return file;
            })
        .isPresent();
  }

  /** Git looks for no other repository, and takes nothing on trust that it can check. */
  private String[] command(String... arguments) {
    return Stream.concat(
            Stream.of(
                "-C",
                top.toString(),
                "--git-dir=" + gitDirectory,
                "--work-tree=.",
                "--no-replace-objects",
                "-c",
                "core.trustctime=true",
                "-c",
                "core.checkStat=default",
                "-c",
                "core.ignoreStat=false"),
            Stream.of(arguments))
        .toArray(String[]::new);
  }

  /** Empty if a git command of the call fails. */
  public static <T> Optional<T> attempt(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (DroverException e) {
      if (ErrorCode.GIT_FAILED.matches(e) || ErrorCode.TOO_LARGE.matches(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
