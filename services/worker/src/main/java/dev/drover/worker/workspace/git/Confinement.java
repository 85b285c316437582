package dev.drover.worker.workspace.git;

import com.google.common.base.Suppliers;
import dev.drover.agent.process.Environment;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.Restraint;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import dev.drover.agent.sandbox.SharedNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox, and what a session sees in it. Paths that do not exist yet are left out until they do.
 *
 * @param outside the variables for a program that need not be confined
 * @param fetchProxy present if the sandbox has an egress proxy
 * @param protectedPaths may block and throw, so it is asked only when something is to run
 */
public record Confinement(
    Sandbox sandbox,
    Enclosure enclosure,
    Map<String, String> outside,
    @Nullable FetchProxy fetchProxy,
    Supplier<ProtectedPaths> protectedPaths) {
  public Confinement(
      Sandbox sandbox,
      Enclosure enclosure,
      Map<String, String> outside,
      @Nullable FetchProxy fetchProxy) {
    this(sandbox, enclosure, outside, fetchProxy, () -> ProtectedPaths.NONE);
  }

  public Launch confine(Launch launch) {
    return confine(launch, false);
  }

  /** {@code mayNest}: the program makes a sandbox of its own, and fails if it cannot. */
  public Launch confine(Launch launch, boolean mayNest) {
    ProtectedPaths guarded = protectedPaths.get();
    return sandbox.confine(
        launch,
        new Enclosure(
            existing(enclosure.writable()),
            existing(joined(enclosure.readable(), guarded.readable())),
            joined(enclosure.hidden(), guarded.hidden()),
            enclosure.proxy(),
            guarded.replaced(),
            mayNest));
  }

  /** Blocks. Readies the network that the session's commands share, under the session's limits. */
  public void prepare(SharedNetwork network, Restraint limits) {
    network.prepare(sandbox, enclosure.proxy(), limits);
  }

  /** The same, with one more directory to write in. */
  public Confinement and(Path directory) {
    return new Confinement(
        sandbox,
        new Enclosure(
            joined(enclosure.writable(), List.of(directory)),
            enclosure.readable(),
            enclosure.hidden(),
            enclosure.proxy()),
        outside,
        fetchProxy,
        protectedPaths);
  }

  /**
   * Blocks. The same, with one more file to read. A file that the session can write stays writable,
   * and Drover's data and configuration stay hidden. No link is followed, since an agent that has
   * worked in the file's directory could have pointed one at any file of the worker's.
   */
  public Confinement reading(Path file) {
    if (holds(file) || isPrivate(file) || !real(file).equals(file.normalize())) {
      return this;
    }
    return new Confinement(
        sandbox,
        new Enclosure(
            enclosure.writable(),
            joined(enclosure.readable(), List.of(file)),
            enclosure.hidden(),
            enclosure.proxy()),
        outside,
        fetchProxy,
        protectedPaths);
  }

  /** The same, with these paths protected. They are found once. */
  public Confinement protecting(Supplier<ProtectedPaths> paths) {
    return new Confinement(sandbox, enclosure, outside, fetchProxy, Suppliers.memoize(paths::get));
  }

  /** Blocks. When it changes, a process that is still running has lost some of its confinement. */
  public String identity() {
    return protectedPaths.get().identity();
  }

  /** Whether the path, with its links followed, is one that the session can write to. */
  boolean holds(Path path) {
    Path real = real(path);
    return enclosure.writable().stream().map(Confinement::real).anyMatch(real::startsWith);
  }

  /**
   * Whether the path lies in Drover's data or configuration. The user's home is hidden too, but
   * holds workspaces.
   */
  boolean isPrivate(Path path) {
    Path home = real(Environment.homeIn(outside));
    Path real = real(path);
    return enclosure.hidden().stream()
        .map(Confinement::real)
        .filter(hidden -> !hidden.equals(home))
        .anyMatch(real::startsWith);
  }

  /** Leaves out the variables, which hold secrets. */
  @Override
  public String toString() {
    return enclosure.toString();
  }

  /** With its links followed, as far as it exists. */
  public static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      Path parent = path.getParent();
      return parent == null ? path : real(parent).resolve(path.getFileName()).normalize();
    }
  }

  private static List<Path> existing(List<Path> paths) {
    return paths.stream().filter(Files::exists).toList();
  }

  private static List<Path> joined(List<Path> some, List<Path> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }
}
