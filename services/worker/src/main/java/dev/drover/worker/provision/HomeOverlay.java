package dev.drover.worker.provision;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.agent.Profile;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes a private home look like the user's own, with links. Only the directories that Drover
 * writes to are real, so nothing that it writes reaches the user's files.
 */
final class HomeOverlay {
  /**
   * The user's home.
   *
   * @param withSignIn whether the agent may use the user's sign-in. If not, it does not see the
   *     settings beside that either, as they can hold a key which its CLI would prefer.
   */
  record Base(Path home, boolean withSignIn) {}

  private final Path home;
  private final Path users;
  private final Profile profile;
  private final Set<String> real = new HashSet<>();

  /** What is not linked, with all that is directly in it. */
  private final Set<Path> left = new HashSet<>();

  HomeOverlay(Path home, Base base, Profile profile) {
    this.home = home;
    this.users = base.home();
    if (!base.withSignIn()) {
      for (String credential : profile.credentials()) {
        left.add(users.resolve(credential));
        parentsOf(credential).stream()
            .reduce((outer, inner) -> inner)
            .ifPresent(
                directory ->
                    left.addAll(
                        List.of(users.resolve(directory), users.resolve(directory + ".json"))));
      }
    }
    this.profile = profile;
    Stream.of(
            profile.credentials().stream(),
            Stream.ofNullable(profile.instructions()),
            Stream.ofNullable(profile.skills()).map(skills -> skills + "/skill"))
        .flatMap(paths -> paths)
        .forEach(path -> real.addAll(parentsOf(path)));
  }

  /** Outermost first. */
  static List<String> parentsOf(String path) {
    return IntStream.range(0, path.length())
        .filter(at -> path.charAt(at) == '/')
        .mapToObj(at -> path.substring(0, at))
        .toList();
  }

  /** Leaves alone whatever is already there. */
  void link() {
    // Conversations stay where the user's own CLI, and a checkpoint, look for them.
    for (String state : profile.state()) {
      boolean isFile = state.matches(".*[^/]\\.\\w+");
      Disk.privateDirectory(
          isFile ? requireNonNull(users.resolve(state).getParent()) : users.resolve(state));
    }
    real.stream().sorted().forEach(directory -> PrivateHome.makeReal(home.resolve(directory)));
    Stream.concat(Stream.of(""), real.stream()).forEach(this::linkChildrenOf);
    profile.state().stream()
        .filter(state -> real.containsAll(parentsOf(state)))
        .forEach(state -> link(home.resolve(state), users.resolve(state)));
  }

  private void linkChildrenOf(String directory) {
    Path own = home.resolve(directory);
    Disk.children(own).stream()
        .filter(child -> Files.isSymbolicLink(child) && !Files.exists(child))
        .forEach(Disk::delete);
    if (Files.isDirectory(users.resolve(directory))) {
      // A database would record paths in this home, and a journal beside the wrong one corrupts
      // both.

      Disk.children(users.resolve(directory)).stream()
          .filter(child -> !child.toString().matches(".*\\.(sqlite|db)(-\\w+)?"))
          .filter(child -> !left.contains(child) && !left.contains(child.getParent()))
          .forEach(child -> link(own.resolve(child.getFileName()), child));
    }
  }

  private static void link(Path link, Path target) {
    try {
      if (!Files.exists(link, NOFOLLOW_LINKS)) {
        Files.createSymbolicLink(link, target);
      }
    } catch (IOException e) {
      throw Disk.failure("link", link, e);
    }
  }
}
