package dev.drover.worker.workspace.git;

import dev.drover.agent.process.Launch;
import dev.drover.agent.sandbox.Enclosure;
import dev.drover.agent.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox, and what a session sees in it. Paths that do not exist yet are left out until they do.
 *
 * @param outside the variables for a program that need not be confined
 * @param fetchProxy present if the sandbox has an egress proxy
 */
public record Confinement(
    Sandbox sandbox,
    Enclosure enclosure,
    Map<String, String> outside,
    @Nullable FetchProxy fetchProxy) {
  public Launch confine(Launch launch) {
    return sandbox.confine(
        launch,
        new Enclosure(
            existing(enclosure.writable()),
            existing(enclosure.readable()),
            enclosure.hidden(),
            enclosure.proxy()));
  }

  /** The same, with one more directory to write in. */
  public Confinement and(Path directory) {
    return new Confinement(
        sandbox,
        new Enclosure(
            Stream.concat(enclosure.writable().stream(), Stream.of(directory)).distinct().toList(),
            enclosure.readable(),
            enclosure.hidden(),
            enclosure.proxy()),
        outside,
        fetchProxy);
  }

  /** Whether the path, with its links followed, is one that the session can write to. */
  boolean holds(Path path) {
    Path real = real(path);
    return enclosure.writable().stream().map(Confinement::real).anyMatch(real::startsWith);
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
}
