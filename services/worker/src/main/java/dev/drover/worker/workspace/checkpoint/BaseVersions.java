package dev.drover.worker.workspace.checkpoint;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Packer;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Stores the old side of each changed file, so that a diff can be derived from a checkpoint with no
 * repository at hand. What git cannot give is marked as unsaved, and fails nothing.
 */
final class BaseVersions {
  private final BaseTree base;
  private final Packer packer;
  private final long maxBytes;
  private Map<String, Entry> originals = new HashMap<>();

  BaseVersions(BaseTree base, Packer packer, long maxBytes, List<Entry> stored) {
    this.base = base;
    this.packer = packer;
    this.maxBytes = maxBytes;
    stored.forEach(entry -> originals.put(entry.path(), entry));
  }

  /** The base's files at the paths of these listings, and the attributes that go with them. */
  List<Entry> originalsOf(List<List<Entry>> listings, Git git, Path temporary) {
    Map<String, Entry> kept = new TreeMap<>();
    Map<String, BaseTree.Item> wanted = new HashMap<>();
    Stream.concat(
            base.attributeFiles().stream(),
            listings.stream().flatMap(List::stream).map(Entry::path))
        .forEach(
            path -> {
              BaseTree.Item item = base.get(path);
              if (item != null && !item.isDirectory()) {
                Optional.ofNullable(originals.get(path))
                    .ifPresentOrElse(known -> kept.put(path, known), () -> wanted.put(path, item));
              }
            });
    for (String path : outsideSparseCheckout(wanted.keySet(), git)) {
      wanted.remove(path);
      kept.put(path, Entry.absent(path));
    }
    kept.putAll(
        store(
            wanted,
            maxBytes
                - kept.values().stream()
                    .filter(entry -> entry.content() != null)
                    .mapToLong(Entry::bytes)
                    .sum(),
            git,
            temporary));
    originals = kept;
    return List.copyOf(kept.values());
  }

  /** How a later commit differs from the base. Empty if git cannot say. */
  Optional<List<Entry>> changesIn(String commit, String since, Git git, Path temporary) {
    Repository repository = Repository.at(base.top);
    BaseTree later = new BaseTree(base.top, base.under);
    later.add(git, temporary, new Base.Checkout("", commit, ".git"), true);
    return repository
        .fields(git, "diff-tree", "-r", "-z", "--name-only", "--no-renames", since, commit)
        .filter(paths -> !later.checkouts().isEmpty())
        .map(
            paths -> {
              Map<String, Entry> entries = new TreeMap<>();
              Map<String, BaseTree.Item> wanted = new HashMap<>();
              for (String path : paths) {
                BaseTree.Item item = later.get(path);
                if (item != null && !item.isDirectory()) {
                  wanted.put(path, item);
                } else if (base.has(path)) {
                  entries.put(path, Entry.absent(path));
                }
              }
              entries.putAll(store(wanted, maxBytes, git, temporary));
              return List.copyOf(entries.values());
            });
  }

  /** A file that a sparse checkout leaves out is missing, but was not deleted. */
  private List<String> outsideSparseCheckout(Set<String> paths, Git git) {
    List<String> missing =
        paths.stream()
            .filter(path -> !Files.exists(FileNames.resolve(base.top, path), NOFOLLOW_LINKS))
            .toList();
    if (missing.isEmpty()) {
      return missing;
    }
    Set<String> tagged =
        new HashSet<>(
            Repository.at(base.top).fields(git, "ls-files", "-z", "-t").orElse(List.of()));
    return missing.stream().filter(path -> tagged.contains("S " + path)).toList();
  }

  /** The smallest first, as far as the room goes. */
  private Map<String, Entry> store(
      Map<String, BaseTree.Item> wanted, long room, Git git, Path temporary) {
    Map<String, Entry> entries = new HashMap<>();
    Map<String, BaseTree.Item> fitting = new HashMap<>();
    long left = room;
    for (Map.Entry<String, BaseTree.Item> blob :
        wanted.entrySet().stream()
            .sorted(Comparator.comparingLong(each -> each.getValue().bytes()))
            .toList()) {
      entries.put(
          blob.getKey(),
          Entry.unsaved(
              blob.getKey(), blob.getValue().bytes(), 0, "its old version is too large, or gone"));
      left -= blob.getValue().bytes();
      if (left >= 0) {
        fitting.put(blob.getKey(), blob.getValue());
      }
    }
    GitBlobs.read(
        git,
        temporary,
        fitting,
        (path, item, in) ->
            entries.put(
                path,
                item.isLink()
                    ? Entry.link(path, FileNames.decode(in.readAllBytes()))
                    : packer.add(
                        new Entry(
                            path,
                            Entry.Kind.FILE,
                            item.isExecutable() ? 0755 : 0644,
                            item.bytes(),
                            0,
                            null,
                            null),
                        git.secrets().mask(in))));
    return entries;
  }
}
