package dev.drover.launcher.local;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds programs, but never by a relative entry of PATH, which could lead to a pulled file. */
public final class SearchPath {
  private SearchPath() {}

  /** The first that is {@code acceptable}. */
  public static Optional<Path> find(
      String name, Map<String, String> environment, Predicate<Path> acceptable) {
    return entries(environment)
        .filter(Path::isAbsolute)
        .flatMap(folder -> Stream.of(folder.resolve(name), folder.resolve(name + ".exe")))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .filter(acceptable)
        .findFirst();
  }

  /** The same environment, with only the entries of PATH that are absolute and acceptable. */
  public static Map<String, String> keeping(
      Map<String, String> environment, Predicate<Path> acceptable) {
    Map<String, String> kept = new HashMap<>(environment);
    kept.put(
        "PATH",
        entries(environment)
            .filter(Path::isAbsolute)
            .filter(acceptable)
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator)));
    return kept;
  }

  public static Stream<Path> entries(Map<String, String> environment) {
    return Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator)).map(Path::of);
  }
}
