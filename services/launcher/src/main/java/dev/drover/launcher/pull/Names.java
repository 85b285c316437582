package dev.drover.launcher.pull;

import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Path;
import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Shows an agent's file names, each on one line and with its control characters escaped. */
final class Names {
  private static final int MAX_NAMED = 20;
  private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Names() {}

  static String of(String path) {
    return HIDDEN.matcher(path).find() ? QuotedPaths.quote(path) : path;
  }

  static String of(Path path) {
    return of(FileNames.of(path));
  }

  /** Indented lines, each with a line end before it. Only the first are named. */
  static String some(Collection<String> paths) {
    int more = paths.size() - MAX_NAMED;
    return all(paths.stream().limit(MAX_NAMED).toList())
        + (more > 0 ? "\n  and " + more + " more" : "");
  }

  static String all(Collection<String> paths) {
    return paths.stream().map(path -> "\n  " + of(path)).collect(Collectors.joining());
  }
}
