package dev.drover.worker.workspace.checkpoint;

import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Confinement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Rewrites the paths by which git's files name each other, so that a restored workspace points at
 * nothing outside itself.
 */
final class GitPointers {
  private static final String GITDIR = "gitdir: ";

  private final Path workspace;

  /** For each real directory that a checkpoint holds, its path in the workspace. */
  private final Map<Path, String> places = new HashMap<>();

  /** {@code moved} has the git directories that are elsewhere on the disk. */
  GitPointers(Path workspace, Map<Path, String> moved) {
    this.workspace = workspace;
    moved.forEach((directory, path) -> places.put(Confinement.real(directory), path));
    places.put(Confinement.real(workspace), "");
  }

  /** The file's text for a checkpoint. Empty if it leads out of the workspace. */
  Optional<byte[]> rewrite(FileNode node) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String line : FileNames.decode(node.readSmall()).lines().toList()) {
      String label = line.startsWith(GITDIR) ? GITDIR : "";
      // A .git that git would not understand is just a file.
      Optional<String> path =
          label.isEmpty() && node.name.equals(".git")
              ? Optional.of(line)
              : relocate(node, line.substring(label.length()));
      if (path.isEmpty()) {
        return Optional.empty();
      }
      text.append(label).append(path.get()).append('\n');
    }
    return Optional.of(FileNames.encode(text.toString()));
  }

  /** A path that the file names, as it must be in the restored workspace. It stays relative. */
  Optional<String> relocate(FileNode node, String named) {
    String up = node.name.equals("alternates") ? "../.." : "..";
    Path target = Confinement.real(FileNames.resolve(node.file.resolve(up).normalize(), named));
    Path origin = FileNames.resolve(workspace, node.path).resolve(up).normalize();
    return places.entrySet().stream()
        .filter(place -> target.startsWith(place.getKey()))
        // Of the objects that a linked worktree shares with the user, only its own are saved.
        .filter(
            place ->
                !place.getValue().equals(".git")
                    || !target.equals(place.getKey().resolve("objects")))
        .max(Comparator.comparingInt(place -> place.getKey().getNameCount()))
        .map(
            place ->
                FileNames.resolve(workspace, place.getValue())
                    .resolve(place.getKey().relativize(target)))
        .map(inside -> FileNames.of(named.startsWith("/") ? inside : origin.relativize(inside)))
        .map(path -> path.isEmpty() ? "." : path);
  }
}
