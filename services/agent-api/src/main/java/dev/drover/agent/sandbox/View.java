package dev.drover.agent.sandbox;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What one process sees of the host's files. Each rule is about a real path, so that no link leads
 * around it, and the deepest rule wins.
 */
final class View {
  enum Access {
    HIDDEN,
    READ,
    WRITE
  }

  private final NavigableMap<Path, Access> rules = new TreeMap<>();
  private final List<Route> shown = new ArrayList<>();
  private final Map<Path, Path> replacements = new TreeMap<>();

  private View() {}

  /**
   * @param mounts further paths to read
   * @throws DroverException if a path to show is missing, or the process could redirect a path
   */
  static View of(Enclosure enclosure, List<Path> mounts) {
    List<Route> writable = enclosure.writable().stream().map(View::mountable).toList();
    List<Route> readable =
        Stream.concat(enclosure.readable().stream(), mounts.stream()).map(View::mountable).toList();
    List<Route> hidden =
        enclosure.hidden().stream().flatMap(path -> Route.of(path).stream()).toList();

    // Links are judged before any rule that a planted link could have moved is in force.
    View view = new View();
    writable.forEach(route -> view.show(route, Access.WRITE));
    hidden.stream().filter(view::isFixed).toList().forEach(view::hide);
    Stream.of(writable, readable, hidden).flatMap(List::stream).forEach(view::requireFixed);

    hidden.forEach(view::hide);
    readable.forEach(route -> view.show(route, Access.READ));
    enclosure.replaced().forEach(view::replace);
    return view;
  }

  /**
   * Shows a path that nobody named, read-only. Does nothing if it is missing, is or holds something
   * hidden, or could have been chosen by the process.
   */
  void offer(Path path) {
    Route.of(path)
        .filter(route -> isFixed(route) && !holdsHidden(route.real()))
        .ifPresent(
            route -> {
              shown.add(route);
              if (!isVisible(route.real())) {
                rules.put(route.real(), Access.READ);
              }
            });
  }

  /** Shows a directory of the system if it exists, less what is hidden in it. */
  void showSystem(Path path) {
    Route.of(path)
        .filter(route -> isFixed(route) && !canWrite(route.real()))
        .ifPresent(
            route -> {
              shown.add(route);
              rules.putIfAbsent(route.real(), Access.READ);
            });
  }

  void hide(Route route) {
    rules.putIfAbsent(route.real(), Access.HIDDEN);
  }

  /** Whether the process cannot change where the route leads. */
  boolean isFixed(Route route) {
    return route.links().stream().noneMatch(link -> canWrite(link.path()));
  }

  boolean canWrite(Path real) {
    return accessTo(real) == Access.WRITE;
  }

  boolean isVisible(Path real) {
    return accessTo(real) != Access.HIDDEN;
  }

  /** Whether a path is hidden or read-only in a directory that the process can write to. */
  boolean hasCoverInWritable() {
    return rules.entrySet().stream()
        .anyMatch(
            rule ->
                rule.getValue() != Access.WRITE
                    && above(rule.getKey()).limit(1).anyMatch(this::canWrite));
  }

  /** What to mount, parents first. A hidden path is here only if it needs covering. */
  Map<Path, Access> mounts() {
    Map<Path, Access> mounts = new TreeMap<>();
    rules.forEach(
        (path, access) -> {
          if (access != Access.HIDDEN || above(path).limit(1).anyMatch(this::isVisible)) {
            mounts.put(path, access);
            // A mount point cannot be renamed. Otherwise the process could move a parent, and find
            // what was covered under a new name on its next start.
            above(path)
                .takeWhile(this::canWrite)
                .forEach(parent -> mounts.put(parent, Access.WRITE));
          }
        });
    return mounts;
  }

  /** The routes to what is shown, which must lead to the same places inside. */
  Collection<Route> routes() {
    return List.copyOf(shown);
  }

  /** What is mounted at a path of {@link #mounts} that is not hidden. */
  Path sourceOf(Path real) {
    return replacements.getOrDefault(real, real);
  }

  private void replace(Path file, Path replacement) {
    Route route = mountable(file);
    requireFixed(route);
    rules.put(route.real(), Access.READ);
    replacements.put(route.real(), replacement);
  }

  private void show(Route route, Access access) {
    shown.add(route);
    rules.merge(route.real(), access, (old, given) -> old == Access.WRITE ? old : given);
  }

  private Access accessTo(Path real) {
    return Stream.concat(Stream.of(real), above(real))
        .flatMap(path -> Optional.ofNullable(rules.get(path)).stream())
        .findFirst()
        .orElse(Access.HIDDEN);
  }

  private boolean holdsHidden(Path real) {
    return rules.entrySet().stream()
        .anyMatch(rule -> rule.getValue() == Access.HIDDEN && rule.getKey().startsWith(real));
  }

  private void requireFixed(Route route) {
    if (!isFixed(route)) {
      throw ErrorCode.SANDBOX_PATH_REFUSED.exception(
          "The path %s goes through a symbolic link that the sandboxed process can change. Use the path that it stands for, or a narrower workspace."
              .formatted(route.named()));
    }
  }

  private static Route mountable(Path path) {
    return Route.of(path)
        .filter(route -> route.real().getParent() != null)
        .orElseThrow(
            () ->
                ErrorCode.SANDBOX_PATH_REFUSED.exception(
                    "A sandbox cannot show %s: it is missing, or is the whole machine. Create it, or correct the workspace or sandbox.mounts."
                        .formatted(path)));
  }

  /** Nearest first. */
  private static Stream<Path> above(Path path) {
    return Stream.iterate(path.getParent(), parent -> parent != null, Path::getParent);
  }
}
