package dev.drover.worker.workspace.checkpoint;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Chooses what a checkpoint leaves out when it would be too large: as little as will do. */
final class SizeLimit {
  private static final int MAX_PATHS = 100_000;
  private static final String TOO_MANY =
      "it would take the checkpoint past %d files. Have git ignore it".formatted(MAX_PATHS);

  private SizeLimit() {}

  /** The reason, by node. A directory stands for all that is under it. */
  static Map<FileNode, String> leftOut(List<FileNode> nodes, long maxBytes) {
    Map<FileNode, String> reasons = new HashMap<>();
    List<FileNode> kept = nodes;
    while (kept.size() > MAX_PATHS) {
      List<FileNode> crowd = crowdIn(kept);
      crowd.forEach(node -> reasons.put(node, TOO_MANY));
      Set<String> gone = crowd.stream().map(node -> node.path).collect(Collectors.toSet());
      kept = kept.stream().filter(node -> !isAtOrUnder(node.path, gone)).toList();
    }
    long excess = kept.stream().mapToLong(SizeLimit::bytesOf).sum() - maxBytes;
    if (excess > 0) {
      String tooLarge =
          "it would take the checkpoint past %d bytes. Delete or ignore it, or raise workspaces.checkpointLimit (and limits.sessionDisk, if that is less)"
              .formatted(maxBytes);
      Iterator<FileNode> largest =
          kept.stream().sorted(Comparator.comparingLong(SizeLimit::bytesOf).reversed()).iterator();
      while (excess > 0) {
        FileNode node = largest.next();
        reasons.put(node, tooLarge);
        excess -= bytesOf(node);
      }
    }
    return reasons;
  }

  static boolean isAtOrUnder(String path, Set<String> directories) {
    for (int end = path.length();
        end > 0 && !directories.isEmpty();
        end = path.lastIndexOf('/', end - 1)) {
      if (directories.contains(path.substring(0, end))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The innermost directory that holds most of the paths, such as a {@code node_modules}. Failing
   * that the fullest, and if no directory helps much, the last paths.
   */
  private static List<FileNode> crowdIn(List<FileNode> nodes) {
    Map<String, Integer> counts = new HashMap<>();
    for (FileNode node : nodes) {
      for (int end = node.path.indexOf('/'); end > 0; end = node.path.indexOf('/', end + 1)) {
        counts.merge(node.path.substring(0, end), 1, Integer::sum);
      }
    }
    ToIntFunction<FileNode> count = node -> counts.getOrDefault(node.path, 0);
    Comparator<FileNode> fuller = Comparator.comparingInt(count);
    return nodes.stream()
        .filter(node -> count.applyAsInt(node) > nodes.size() / 2)
        .min(fuller)
        .or(
            () ->
                nodes.stream()
                    .max(fuller)
                    .filter(node -> count.applyAsInt(node) > nodes.size() / 100))
        .map(List::of)
        .orElseGet(() -> nodes.subList(MAX_PATHS, nodes.size()));
  }

  private static long bytesOf(FileNode node) {
    return node.exists() && node.stat().isFile() ? node.stat().bytes() : 0;
  }
}
