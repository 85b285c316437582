package dev.drover.launcher.pull;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds programs, but never by a relative entry of PATH, which could lead to a pulled file. */
final class SearchPath {
  private SearchPath() {}

  /** The first that is {@code acceptable}, which is asked with its links followed. */
  static Optional<Path> find(
      String name, Map<String, String> environment, Predicate<Path> acceptable) {
    return Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator))
        .map(Path::of)
        .filter(Path::isAbsolute)
        .flatMap(folder -> Stream.of(folder.resolve(name), folder.resolve(name + ".exe")))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .filter(file -> acceptable.test(Links.followed(file)))
        .findFirst();
  }
}
