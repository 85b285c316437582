package dev.drover.launcher.pull;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.agent.internal.NativeCli;
import dev.drover.platform.diff.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the settings with which a plain CLI would run a program of the agent's choosing. */
final class AgentSettings {
  private AgentSettings() {}

  /**
   * Those that differ between the user's own files and the session's, and those on the disk that
   * any pull has written and nobody has approved. A setting that is a link brings in what it leads
   * to. The files have been written.
   */
  static SortedSet<String> changed(Checkout checkout, Tree own, Tree pulled, List<NativeCli> clis) {
    WrittenPaths written = new WrittenPaths(checkout);
    Predicate<String> isSetting =
        path -> clis.stream().anyMatch(cli -> cli.runsPrograms(GitsOwnFiles.fold(path)));
    Set<String> linked = new HashSet<>();
    Predicate<String> counts =
        isSetting.or(
            path ->
                linked.contains("")
                    || linked.contains(path)
                    || Tree.directoriesOf(path).stream().anyMatch(linked::contains));
    List<String> links =
        Stream.of(linksOf(pulled), linksOf(own), written.links())
            .flatMap(Set::stream)
            .distinct()
            .collect(Collectors.toCollection(ArrayList::new));
    for (List<String> due = matching(links, counts);
        !due.isEmpty();
        due = matching(links, counts)) {
      links.removeAll(Set.copyOf(due));
      due.stream()
          .flatMap(link -> stopsOf(checkout.resolve(link)))
          .filter(place -> place.startsWith(checkout.top()))
          .forEach(place -> linked.add(checkout.pathOf(place)));
    }
    Stream<String> unapproved =
        written.unapproved().stream()
            .filter(counts)
            .filter(path -> Files.exists(checkout.resolve(path), NOFOLLOW_LINKS));
    return Stream.concat(pulled.differencesFrom(own).stream().filter(counts), unapproved)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Set<String> linksOf(Tree tree) {
    return tree.entries().entrySet().stream()
        .filter(entry -> entry.getValue().mode().equals(Version.LINK))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private static List<String> matching(List<String> paths, Predicate<String> test) {
    return paths.stream().filter(test).toList();
  }

  /** What the link names, which may be another link, and where it ends. */
  private static Stream<Path> stopsOf(Path link) {
    try {
      return Stream.of(
          link.resolveSibling(Files.readSymbolicLink(link)).normalize(), Links.followed(link));
    } catch (IOException notWritten) {
      return Stream.empty();
    }
  }
}
