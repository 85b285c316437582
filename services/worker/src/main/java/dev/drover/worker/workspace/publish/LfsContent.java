package dev.drover.worker.workspace.publish;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The LFS files of what one repository publishes. A commit holds only a pointer to each, so the
 * content has to travel apart from it.
 */
public final class LfsContent {

  /** A pointer, with a path that it has in some commit. */
  record File(String path, LfsPointer pointer) {
    Path in(Path storage) {
      return storage.resolve(LfsPointer.pathOf(pointer.sha256()).substring("lfs/".length()));
    }

    boolean isWholeIn(Path storage) {
      return in(storage).toFile().length() == pointer.bytes();
    }
  }

  private final Git git;

  public LfsContent(Git git) {
    this.git = git;
  }

  boolean isInstalled() {
    return git.ask("lfs", "version").isPresent();
  }

  /**
   * A git that stores LFS files as pointers if git-lfs is there, and else as they are. The settings
   * may say otherwise: a sandbox, for one, lacks those of the user's home.
   */
  public Git withFilter() {
    boolean installed = isInstalled();
    return git.with("GIT_CONFIG_COUNT", 3)
        .with("GIT_CONFIG_KEY_0", "filter.lfs.process")
        .with("GIT_CONFIG_VALUE_0", installed ? "git-lfs filter-process" : "")
        .with("GIT_CONFIG_KEY_1", "filter.lfs.clean")
        .with("GIT_CONFIG_VALUE_1", "")
        .with("GIT_CONFIG_KEY_2", "filter.lfs.required")
        .with("GIT_CONFIG_VALUE_2", installed);
  }

  /** Refuses a tree that changes a file which the attributes give to LFS, but holds it raw. */
  void checkNoneIsRaw(String base, String tree) {
    Map<String, String> blobs = new LinkedHashMap<>();
    List<String> changes =
        FileNames.split(git.bytes("diff-tree", "-r", "-z", "--diff-filter=AMT", base, tree));
    for (int i = 0; i < changes.size(); i += 2) {
      String[] modesAndIds = changes.get(i).split(" ", -1);
      if (modesAndIds[1].startsWith("100")) {
        blobs.put(changes.get(i + 1), modesAndIds[3]);
      }
    }
    List<String> filters =
        FileNames.split(
            git.withInput(FileNames.join(blobs.keySet()))
                .bytes("check-attr", "-z", "--stdin", "filter"));
    for (int i = 0; i < filters.size(); i += 3) {
      if (!filters.get(i + 2).equals("lfs")) {
        blobs.remove(filters.get(i));
      }
    }
    if (blobs.isEmpty()) {
      return;
    }
    blobs.values().removeAll(LfsPointer.among(git, blobs.values()).keySet());
    // LFS leaves an empty file as it is.
    blobs.values().removeIf(git.run("hash-object", "--stdin")::equals);
    if (!blobs.isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "The attributes give %s to LFS, but the commit would hold the raw content. %s: git lfs install --local; git add --renormalize ."
              .formatted(
                  PathList.of(List.copyOf(blobs.keySet())),
                  isInstalled()
                      ? "Have this run in the workspace"
                      : "Install git-lfs on the worker, and have this run in the workspace"));
    }
  }

  /**
   * The LFS files among the objects that {@code git rev-list} finds for a tip and more arguments.
   */
  List<File> filesIn(String tip, List<String> range) {
    if (!Files.isDirectory(storage().resolve("objects"))
        && git.ask("grep", "-qF", "filter=lfs", tip, "--", ":(top,glob)**/.gitattributes")
            .isEmpty()) {
      return List.of();
    }
    Map<String, String> paths = new LinkedHashMap<>();
    git.run(
            Stream.of(
                    List.of("rev-list", "--objects", "--missing=allow-any", tip),
                    range,
                    List.of("--"))
                .flatMap(List::stream)
                .toArray(String[]::new))
        .lines()
        .map(line -> line.split(" ", 2))
        .filter(idAndPath -> idAndPath.length == 2 && idAndPath[0].matches("[0-9a-f]{40,64}"))
        .forEach(idAndPath -> paths.put(idAndPath[0], idAndPath[1]));
    return LfsPointer.among(git, paths.keySet()).entrySet().stream()
        .map(blob -> new File(requireNonNull(paths.get(blob.getKey())), blob.getValue()))
        .toList();
  }

  /**
   * The content of those files, by its SHA-256, as far as the repository or one of the {@code
   * otherStorages} has it.
   */
  public Map<String, Path> contentIn(String tip, List<String> range, List<Path> otherStorages) {
    List<Path> storages = Stream.concat(Stream.of(storage()), otherStorages.stream()).toList();
    Map<String, Path> content = new LinkedHashMap<>();
    for (File file : filesIn(tip, range)) {
      storages.stream()
          .filter(storage -> file.isWholeIn(storage) && git.mayTouch(file.in(storage)))
          .findFirst()
          .ifPresent(storage -> content.put(file.pointer().sha256(), file.in(storage)));
    }
    return content;
  }

  /** The directory in which the repository keeps the content. */
  Path storage() {
    return git.commonDirectory().resolve(git.ask("config", "lfs.storage").orElse("lfs"));
  }

  /**
   * Copies the content that this repository has and another directory lacks. Each file must be in
   * the sandbox, if there is one, and have its pointer's hash.
   */
  void copy(List<File> files, Path to) {
    Path from = storage();
    for (File file : files) {
      if (Files.isRegularFile(file.in(from))
          && git.mayTouch(file.in(from))
          && !Files.exists(file.in(to), NOFOLLOW_LINKS)) {
        copy(file, file.in(from), file.in(to));
      }
    }
  }

  private static void copy(File file, Path source, Path target) {
    Path draft = target.resolveSibling(Ids.random() + ".tmp");
    MessageDigest digest = Ids.sha256();
    try (InputStream in = new DigestInputStream(Files.newInputStream(source), digest)) {
      Files.createDirectories(requireNonNull(target.getParent()));
      Files.copy(in, draft);
      if (!HexFormat.of().formatHex(digest.digest()).equals(file.pointer().sha256())) {
        throw ErrorCode.CONFLICT.exception(
            "The LFS content of %s is damaged. Have this run in the workspace: git lfs fsck; git add --renormalize ."
                .formatted(PathList.of(file.path())));
      }
      Disk.moveDurably(draft, target);
    } catch (IOException e) {
      throw Disk.failure("copy", source, e);
    } finally {
      Disk.delete(draft);
    }
  }
}
