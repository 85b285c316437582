package dev.drover.launcher.forward;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A port of this machine, and the session's port that it leads to.
 *
 * @param local 0 for any that is free
 */
public record PortPair(int local, int remote) {
  private static final Pattern FORM = Pattern.compile("(?:(\\d{1,5}):)?(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  /**
   * Reads words such as {@code 3000} and {@code 8080:3000}.
   *
   * @param dashboards local ports that a browser may know as a dashboard's
   */
  public static List<PortPair> parse(List<String> words, Set<Integer> dashboards) {
    List<PortPair> pairs = words.stream().map(PortPair::parse).toList();
    Set<Integer> locals = new HashSet<>();
    Set<Integer> remotes = new HashSet<>();
    for (PortPair pair : pairs) {
      if (dashboards.contains(pair.local)) {
        throw new UsageException(
            "Port %d of this machine is for Drover's dashboard, and a page there could read your sign-in. Take a free one with 0:%d."
                .formatted(pair.local, pair.remote));
      }
      if (!remotes.add(pair.remote)) {
        throw new UsageException("The session's port %d is named twice.".formatted(pair.remote));
      }
      if (pair.local != 0 && !locals.add(pair.local)) {
        throw new UsageException("The local port %d is named twice.".formatted(pair.local));
      }
    }
    return pairs;
  }

  private static PortPair parse(String word) {
    Matcher parts = FORM.matcher(word);
    if (parts.matches()) {
      int remote = Integer.parseInt(parts.group(2));
      int local = parts.group(1) == null ? remote : Integer.parseInt(parts.group(1));
      if (remote >= 1 && Math.max(local, remote) <= MAX_PORT) {
        return new PortPair(local, remote);
      }
    }
    throw new UsageException(
        "'%s' is not a port from 1 to %d. Write 3000, or LOCAL:REMOTE as in 8080:3000, or 0:3000 for any free local port."
            .formatted(Text.oneLine(word, 50), MAX_PORT));
  }
}
