package dev.drover.worker.check;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.platform.disk.PathGlob;
import dev.drover.worker.workspace.copy.FileEditor;
import dev.drover.worker.workspace.copy.PreparedCopy;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The files of a workspace that some globs match. It reads the disk and not git, whose view an
 * agent can change, and follows no link.
 */
final class MatchingFiles {
  private static final Set<String> SKIPPED = Set.of(".git", FileEditor.ATTACHMENTS);

  private final PreparedCopy workspace;
  private final Path root;
  private final Map<String, PathGlob> globs = new HashMap<>();
  private final Map<String, List<String>> paths = new HashMap<>();
  private final List<String> ignoreFiles = new ArrayList<>();
  private final Map<String, String> fingerprints = new HashMap<>();

  private MatchingFiles(PreparedCopy workspace) {
    this.workspace = workspace;
    this.root = workspace.directory();
  }

  static MatchingFiles in(PreparedCopy workspace, Collection<String> globs) {
    MatchingFiles files = new MatchingFiles(workspace);
    for (String glob : globs) {
      files.globs.put(glob, PathGlob.of(glob));
      files.paths.put(glob, new ArrayList<>());
    }
    try {
      Files.walkFileTree(files.root, files.new Visitor());
    } catch (IOException e) {
      throw Disk.failure("list", files.root, e);
    }
    return files;
  }

  /** Relative to the workspace, as {@link FileNames} spells them. */
  List<String> pathsOf(String glob) {
    return paths.getOrDefault(glob, List.of());
  }

  /** The {@code .gitignore} files that can bear on those paths. */
  List<String> ignoreFiles() {
    return ignoreFiles;
  }

  /** It differs if the file's bytes, its kind or its being executable do. */
  String fingerprintOf(String path) {
    return fingerprints.computeIfAbsent(path, this::read);
  }

  private String read(String path) {
    workspace.commands().checkNotCancelled();
    Path file = FileNames.resolve(root, path);
    try {
      if (Files.isSymbolicLink(file)) {
        // A restore rewrites a link that names the workspace by its full path.
        Path target = Files.readSymbolicLink(file);
        return "link "
            + Ids.digest(FileNames.of(target.startsWith(root) ? root.relativize(target) : target));
      }
      if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        return "special";
      }
      MessageDigest digest = Ids.sha256();
      try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
        in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      }
      boolean executable =
          Files.getPosixFilePermissions(file, NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_EXECUTE);
      return (executable ? "program " : "file ") + HexFormat.of().formatHex(digest.digest());
    } catch (IOException e) {
      return "unreadable";
    }
  }

  private final class Visitor extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      workspace.commands().checkNotCancelled();
      Path path = root.relativize(directory);
      boolean matters =
          directory.equals(root)
              || (!isSkipped(path)
                  && globs.values().stream()
                      .anyMatch(glob -> glob.match(path) != PathGlob.Match.NO));
      return matters ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      Path path = root.relativize(file);
      if (path.endsWith(".gitignore")) {
        ignoreFiles.add(FileNames.of(path));
      }
      globs.forEach(
          (text, glob) -> {
            if (!isSkipped(path) && glob.match(path) == PathGlob.Match.YES) {
              pathsOf(text).add(FileNames.of(path));
            }
          });
      return FileVisitResult.CONTINUE;
    }

    /** What was protected in a directory that can no longer be read counts as deleted. */
    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) {
      return FileVisitResult.CONTINUE;
    }

    private static boolean isSkipped(Path path) {
      return SKIPPED.contains(String.valueOf(path.getFileName()));
    }
  }
}
