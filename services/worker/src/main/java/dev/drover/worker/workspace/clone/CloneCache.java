package dev.drover.worker.workspace.clone;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.bases.ImmutableFiles;
import dev.drover.platform.bases.StoredBases;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.clone.PackSet.Layer;
import dev.drover.worker.workspace.clone.PackSet.PackFile;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteRefs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What this worker has fetched, in a directory for each {@link Remote#key remote}. A session gets
 * only what the remote's refs reach as it is shown them, so the cache grants no access of its own.
 * Every file is checked when it is used, so neither a crash nor damage needs other care.
 * Thread-safe.
 */
public final class CloneCache {
  private static final Logger LOG = LoggerFactory.getLogger(CloneCache.class);
  private static final String INDEX = "index.json";
  private static final String PACKS = "packs";
  private static final String BUILDING = "building";

  /** A remote's refs, and the packs that hold what they reach. */
  record Contents(RemoteRefs refs, PackSet packs) {}

  private final Path root;
  private final StoredBases bases;
  private final NamedLocks locks = new NamedLocks();

  public CloneCache(Path root, StoredBases bases) {
    this.root = root;
    this.bases = bases;
  }

  /**
   * Copies the remote's objects into a git directory, and first fetches what is new.
   *
   * @param commit one more to fetch, which a call without it has just failed to give
   */
  Contents copyPacks(
      Remote remote, @Nullable String commit, Path gitDirectory, CommandRunner commands) {
    RemoteRefs refs = remote.refs();
    return use(
        remote,
        commands,
        entry -> {
          PackSet cached = indexIn(entry).orElse(PackSet.EMPTY);
          if (cached.isFor(tipsOf(refs, commit)) && copy(cached, entry, gitDirectory)) {
            return new Contents(refs, cached);
          }
          Contents updated = update(remote, refs, commit, entry, cached);
          if (!copy(updated.packs(), entry, gitDirectory)) {
            throw ErrorCode.DISK_ERROR.exception(
                "Files that were just written to %s read back changed. Check the disk."
                    .formatted(entry));
          }
          return updated;
        });
  }

  /** Runs the work on the remote's directory, which no other thread uses meanwhile. */
  <T> T use(Remote remote, CommandRunner commands, Function<Path, T> work) {
    return locks.holding(
        remote.key(),
        commands,
        () -> work.apply(Disk.privateDirectory(root.resolve(remote.key()))));
  }

  /** Keeps a file from {@link #expire}. */
  static void markUsed(Path file) {
    file.toFile().setLastModified(System.currentTimeMillis());
  }

  /** Deletes the files that no session has used since that time. */
  public void expire(Instant unusedSince) {
    for (Path entry : Disk.children(root)) {
      locks.ifFree(String.valueOf(entry.getFileName()), () -> expire(entry, unusedSince));
    }
  }

  private static void expire(Path path, Instant unusedSince) {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      Disk.children(path).forEach(child -> expire(child, unusedSince));
      // It stays unless it is empty.
      path.toFile().delete();
    } else if (path.toFile().lastModified() < unusedSince.toEpochMilli()) {
      Disk.delete(path);
    }
  }

  /** Goes on from the packs in the blob store, if there are any, so that all workers share them. */
  private Contents update(
      Remote remote, RemoteRefs listed, @Nullable String commit, Path entry, PackSet cached) {
    Path packs = Disk.privateDirectory(entry.resolve(PACKS));
    // The stored packs may hold a commit that the remote no longer gives out.
    PackSet earlier =
        commit != null
            ? cached
            : storedIndexOf(remote)
                .filter(stored -> download(stored, remote, packs))
                .orElse(cached);
    List<Layer> whole =
        earlier.layers().stream()
            .takeWhile(layer -> earlier.shallow().isEmpty() && isWhole(layer, packs))
            .toList();
    // Earlier packs took time to wait for or to check, and some remotes send only what their refs
    // point at now.
    RemoteRefs refs = earlier.layers().isEmpty() ? listed : remote.refs();
    NavigableSet<String> tips = tipsOf(refs, commit);
    PackSet current;
    if (tips.isEmpty()) {
      current = PackSet.EMPTY;
    } else if (earlier.isFor(tips) && whole.equals(earlier.layers())) {
      current = earlier;
    } else {
      current = build(remote, entry, sameFormatOnly(whole, tips), tips, refs.head());
    }
    Disk.writeAtomically(entry.resolve(INDEX), Json.bytes(current), false);
    Set<Path> used =
        current.files().stream()
            .map(file -> packs.resolve(file.sha256()))
            .collect(Collectors.toSet());
    Disk.children(packs).stream().filter(file -> !used.contains(file)).forEach(Disk::delete);
    return new Contents(refs, current);
  }

  private static PackSet build(
      Remote remote,
      Path entry,
      List<Layer> earlier,
      NavigableSet<String> tips,
      @Nullable String head) {
    // The name is random, so that nobody can give the repository as the URL of a clone.
    Path repository = Disk.emptyDirectory(entry.resolve(BUILDING)).resolve(Ids.random());
    try {
      return new PackSetBuilder(remote, entry.resolve(PACKS), repository)
          .build(earlier, tips, head);
    } finally {
      Disk.delete(entry.resolve(BUILDING));
    }
  }

  /** The URL may now name a repository with another hash function. */
  private static List<Layer> sameFormatOnly(List<Layer> layers, NavigableSet<String> tips) {
    return layers.stream()
        .filter(layer -> layer.tips().get(0).length() == tips.first().length())
        .toList();
  }

  private static Optional<PackSet> indexIn(Path entry) {
    Path index = entry.resolve(INDEX);
    markUsed(index);
    return Optional.of(index).filter(Files::isRegularFile).map(Disk::read).flatMap(PackSet::parse);
  }

  private Optional<PackSet> storedIndexOf(Remote remote) {
    try {
      return bases.index(remote.key()).flatMap(PackSet::parse);
    } catch (DroverException e) {
      LOG.warn("A clone goes on without the blob store. {}", e.getMessage());
      return Optional.empty();
    }
  }

  /** Returns whether the cache now has all of the files. */
  private boolean download(PackSet stored, Remote remote, Path packs) {
    try {
      return stored.shallow().isEmpty()
          && stored.files().stream()
              .allMatch(
                  file ->
                      isWhole(file, packs.resolve(file.sha256()))
                          || bases.download(
                              remote.key(), file.sha256(), packs.resolve(file.sha256())));
    } catch (DroverException e) {
      LOG.warn("A clone goes on without the blob store. {}", e.getMessage());
      return false;
    }
  }

  /** Returns false if a file is missing or damaged. */
  private static boolean copy(PackSet packs, Path entry, Path gitDirectory) {
    Path target = gitDirectory.resolve("objects/pack");
    Disk.delete(target);
    for (PackFile file : packs.files()) {
      Path cached = entry.resolve(PACKS).resolve(file.sha256());
      if (!isWhole(file, cached)) {
        return false;
      }
      markUsed(cached);
      ImmutableFiles.copy(cached, target.resolve(file.name()));
    }
    return true;
  }

  private static boolean isWhole(Layer layer, Path packs) {
    return layer.files().stream().allMatch(file -> isWhole(file, packs.resolve(file.sha256())));
  }

  private static boolean isWhole(PackFile file, Path path) {
    return Files.isRegularFile(path)
        && Files.isReadable(path)
        && ImmutableFiles.crc(path) == file.crc();
  }

  private static NavigableSet<String> tipsOf(RemoteRefs refs, @Nullable String commit) {
    NavigableSet<String> tips = refs.tips();
    Optional.ofNullable(commit).ifPresent(tips::add);
    return tips;
  }
}
