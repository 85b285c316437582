package dev.drover.launcher.pull;

import dev.drover.platform.diff.Version;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * How the user's index follows a HEAD that moves. Pure. What they have staged at other paths stays.
 *
 * @param paths those at which the two commits differ
 */
record IndexPlan(Set<String> paths, Tree before, Tree after) {
  static IndexPlan of(Tree before, Tree after) {
    return new IndexPlan(after.differencesFrom(before), before, after);
  }

  /** The paths at which the index holds content of the user's that would be lost. */
  Set<String> conflicts(
      Tree staged, FilePlan.Sides sides, Map<String, LocalFile> local, String emptyId) {
    Set<String> lost = new TreeSet<>();
    for (String path : paths) {
      Version version = staged.at(path);
      if (version != null
          && !version.id().equals(emptyId)
          && !local.getOrDefault(path, LocalFile.ABSENT).is(version)
          && Stream.of(before, after, sides.wanted(), sides.shared())
              .noneMatch(tree -> version.equals(tree.at(path)))) {
        lost.add(path);
      }
      if (after.at(path) != null) {
        // An index cannot have a file and a directory of one name.
        Stream.concat(Tree.directoriesOf(path).stream(), staged.under(path).stream())
            .filter(other -> staged.at(other) != null && !paths.contains(other))
            .filter(other -> !Objects.equals(staged.at(other), sides.shared().at(other)))
            .forEach(lost::add);
      }
    }
    return lost;
  }

  /** For {@code git update-index --index-info}. */
  List<String> lines(int idDigits) {
    return paths.stream()
        .sorted(Comparator.comparing(path -> after.at(path) != null))
        .map(path -> Tree.indexLine(path, after.at(path), idDigits))
        .toList();
  }
}
