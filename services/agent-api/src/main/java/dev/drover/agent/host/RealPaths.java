package dev.drover.agent.host;

import static java.util.Objects.requireNonNull;

import dev.drover.model.event.ToolCall;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says where the paths of a tool call really lead, so that no link or {@code ..} can pass for a
 * file of the workspace.
 */
final class RealPaths {
  private static final int MAX_LINKS = 40;
  private static final int MAX_PATHS = 200;

  private final Path workspace;
  private final Path asNamed;

  RealPaths(Path workspace) {
    this.asNamed = workspace.toAbsolutePath();
    this.workspace = real(workspace.toAbsolutePath(), MAX_LINKS);
  }

  /** With more paths than it looks at, a call counts as leaving the workspace. */
  ToolCall resolve(ToolCall call) {
    List<String> paths =
        call.paths().stream().limit(MAX_PATHS).flatMap(this::readingsOf).distinct().toList();
    boolean outside =
        call.paths().size() > MAX_PATHS || paths.stream().anyMatch(RealPaths::isOutside);
    return new ToolCall(call.name(), call.kind(), call.command(), paths, outside);
  }

  /** Where one path leads. Of two readings, one that leaves the workspace is the one to show. */
  String resolve(String path) {
    List<String> readings = readingsOf(path).toList();
    return readings.stream().filter(RealPaths::isOutside).findFirst().orElse(readings.get(0));
  }

  /** The text, with the workspace taken off the front of each path in it. */
  String shortenIn(String text) {
    String roots =
        Stream.of(workspace, asNamed)
            .map(root -> Pattern.quote(root + File.separator))
            .collect(Collectors.joining("|"));
    return text.replaceAll("(?<![^\\s\"'`(,])(?:" + roots + ")(?=[^\\s/~])", "");
  }

  private static boolean isOutside(String path) {
    return path.matches("(?s)([/~\\\\]|\\w+:).*");
  }

  /** Some tools drop {@code a/..} before the system can follow {@code a}, and others do not. */
  private Stream<String> readingsOf(String given) {
    if (given.matches("(?s)(~|file:).*")) {
      return Stream.of(given);
    }
    try {
      Path path = workspace.resolve(given);
      return Stream.of(path, path.normalize())
          .map(reading -> real(reading, MAX_LINKS))
          .map(this::shown);
    } catch (InvalidPathException e) {
      return Stream.of("/" + given);
    }
  }

  private String shown(Path real) {
    String path =
        (real.startsWith(workspace) ? workspace.relativize(real) : real)
            .toString()
            .replace(File.separatorChar, '/');
    return path.isEmpty() ? "." : path;
  }

  /** Also of a file that is yet to be made, and through a link to one. */
  private static Path real(Path path, int links) {
    Path reached = requireNonNull(path.getRoot());
    for (int i = 0; i < path.getNameCount(); i++) {
      Path next = reached.resolve(path.getName(i)).normalize();
      if (Files.isSymbolicLink(next)) {
        Path rest =
            i + 1 < path.getNameCount() ? path.subpath(i + 1, path.getNameCount()) : Path.of("");
        try {
          return links == 0
              ? path.getRoot()
              : real(reached.resolve(Files.readSymbolicLink(next)).resolve(rest), links - 1);
        } catch (IOException e) {
          return path.getRoot();
        }
      }
      reached = next;
    }
    return reached;
  }
}
