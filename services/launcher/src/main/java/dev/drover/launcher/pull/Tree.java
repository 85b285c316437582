package dev.drover.launcher.pull;

import dev.drover.launcher.local.LocalGit;
import dev.drover.platform.diff.Version;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files, links and submodules of a commit, by path. */
record Tree(NavigableMap<String, Version> entries) {
  static final Tree EMPTY = new Tree(Collections.emptyNavigableMap());

  private static final String DIRECTORY = "040000";

  /** It lists directories too, so that the bound on git's output also stops a flood of those. */
  static Tree of(LocalGit git, @Nullable String commit) {
    if (commit == null) {
      return EMPTY;
    }
    NavigableMap<String, Version> entries = new TreeMap<>();
    for (String line : git.fields("ls-tree", "-r", "-t", "-z", "--full-tree", commit)) {
      List<String> words = List.of(line.split("[ \t]", 4));
      if (!words.get(0).equals(DIRECTORY)) {
        entries.put(words.get(3), new Version(words.get(0), words.get(2)));
      }
    }
    return new Tree(entries);
  }

  Set<String> paths() {
    return entries.keySet();
  }

  @Nullable Version at(String path) {
    return entries.get(path);
  }

  /** A submodule is no file. */
  @Nullable Version fileAt(String path) {
    Version version = at(path);
    return version == null || version.isGitlink() ? null : version;
  }

  /** The paths in that directory, at any depth. */
  Set<String> under(String directory) {
    return entries.subMap(directory + "/", directory + (char) ('/' + 1)).keySet();
  }

  /** The paths at which the two differ, in order. */
  Set<String> differencesFrom(Tree other) {
    return Stream.concat(paths().stream(), other.paths().stream())
        .filter(path -> !Objects.equals(at(path), other.at(path)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The same, but with the other's entries at the paths that match. */
  Tree taking(Predicate<String> paths, Tree other) {
    NavigableMap<String, Version> mixed = new TreeMap<>(entries);
    for (String path : differencesFrom(other)) {
      if (paths.test(path)) {
        mixed.compute(path, (same, own) -> other.at(path));
      }
    }
    return new Tree(mixed);
  }

  /** Outermost first. */
  static List<String> directoriesOf(String path) {
    return IntStream.range(0, path.length())
        .filter(i -> path.charAt(i) == '/')
        .mapToObj(i -> path.substring(0, i))
        .toList();
  }

  /** As {@code git update-index --index-info} reads it. Mode 0 takes the path out. */
  static String indexLine(String path, @Nullable Version version, int idDigits) {
    return (version == null ? "0 " + "0".repeat(idDigits) : version.mode() + " " + version.id())
        + "\t"
        + path;
  }
}
