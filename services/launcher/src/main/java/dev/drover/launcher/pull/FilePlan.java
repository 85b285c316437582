package dev.drover.launcher.pull;

import dev.drover.platform.diff.Version;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * What a pull does with each file. Pure. A file is replaced or deleted only if it is as committed,
 * or as the user last had it in common with the session. One that the user has taken out of the
 * index does not count as committed, and is never deleted.
 *
 * @param kept the user has changed them, and the session has not
 * @param conflicts both have changed them, or a file of the user's is in the way
 */
record FilePlan(
    NavigableMap<String, Version> writes,
    NavigableSet<String> deletions,
    NavigableSet<String> kept,
    NavigableSet<String> conflicts) {
  /**
   * The trees that decide.
   *
   * @param wanted the session's files
   * @param committed the user's HEAD, or the session's if the user's is ahead of it
   * @param shared the files at the last pull or the import; without one, {@code committed}
   */
  record Sides(Tree wanted, Tree committed, Tree shared) {
    /** The paths at which there may be something to do. */
    Set<String> inQuestion() {
      Set<String> paths = wanted.differencesFrom(committed);
      paths.addAll(wanted.differencesFrom(shared));
      return paths;
    }
  }

  /**
   * @param local what the user has at each path that may be touched
   * @param staged the user's index
   * @param inTheWayOf the user's files that would have to go for a file to be at that path
   */
  static FilePlan of(
      Sides sides,
      Map<String, LocalFile> local,
      Tree staged,
      Function<String, List<String>> inTheWayOf) {
    FilePlan plan =
        new FilePlan(new TreeMap<>(), new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
    local.forEach((path, file) -> plan.decide(path, file, sides, staged));
    for (String path : plan.writes.keySet()) {
      inTheWayOf.apply(path).stream()
          .filter(other -> !plan.deletions.contains(other))
          .forEach(plan.conflicts::add);
    }
    return plan;
  }

  private void decide(String path, LocalFile file, Sides sides, Tree staged) {
    Version wanted = sides.wanted().fileAt(path);
    Version committed = sides.committed().fileAt(path);
    Version shared = sides.shared().fileAt(path);
    if (file.is(wanted)) {
      return;
    }
    boolean isUntracked = committed != null && staged.at(path) == null;
    boolean isAsCommitted = file.is(committed) && !isUntracked;
    if (isUntracked && wanted == null) {
      kept.add(path);
    } else if (!isAsCommitted && !file.is(shared)) {
      boolean hasNews = !Objects.equals(wanted, shared) && !Objects.equals(wanted, committed);
      (hasNews ? conflicts : kept).add(path);
    } else if (wanted == null) {
      deletions.add(path);
    } else {
      writes.put(path, wanted);
    }
  }
}
