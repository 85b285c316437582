package dev.drover.gateway.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.GitRunner;
import dev.drover.platform.diff.PrivateIndex;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.SizeBudget;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Makes git's blobs of one side's files. A checkpoint holds a workspace's raw bytes, so git adds
 * them in a working tree that has the side's attributes. No link is ever made there, so no write
 * can leave it.
 */
final class SavedSide {
  private static final String LFS_POINTER = "version https://git-lfs.github.com/spec/v1\n";

  private final Checkpoint checkpoint;
  private final Area side;
  private final Path directory;
  private final Path tree;
  private final GitRunner git;
  private final Set<String> written = new HashSet<>();
  private boolean needsAFilter;

  SavedSide(Checkpoint checkpoint, Area side, GitRunner git, Path directory) {
    this.checkpoint = checkpoint;
    this.side = side;
    this.directory = directory;
    this.tree = directory.resolve(side.name());
    this.git = git.with("GIT_WORK_TREE", tree);
  }

  /** Git, with this side's rules. */
  GitRunner git() {
    if (!Files.exists(tree)) {
      Disk.privateDirectory(tree);
      checkpoint.rules(side).stream()
          .filter(rule -> Comparison.shows(rule.path()))
          .forEach(rule -> place(rule.path(), checkpoint.read(rule)));
    }
    return git;
  }

  /** Whether its files are blobs already. */
  boolean isCommit() {
    return side == Area.BASE || side == Area.CURRENT_BASE;
  }

  /** Whether a file that was added names a filter other than LFS. */
  boolean needsAFilter() {
    return needsAFilter;
  }

  /** The files that were not saved or are too large, each with the reason. */
  Map<String, String> unreadable(Map<String, Entry> entries) {
    Map<String, String> reasons = new HashMap<>();
    Map<String, Long> sizes = new HashMap<>();
    entries.forEach(
        (path, entry) -> {
          if (entry.kind() == Entry.Kind.UNSAVED) {
            reasons.put(path, "the checkpoint lacks it (" + entry.text() + ")");
          } else {
            sizes.put(path, entry.bytes());
          }
        });
    reasons.putAll(new SizeBudget().refuse(sizes));
    return reasons;
  }

  /** Git says which of an index's entries it ignores, and needs no file for that. */
  Set<String> ignored(Collection<String> paths) {
    PrivateIndex index = newIndex();
    Version empty = new Version(Version.FILE, git().line("hash-object", "--stdin"));
    Set<String> ignored = new HashSet<>();
    Set<String> left = new HashSet<>(paths);
    // An index cannot hold a file and a directory of one name, so one of them waits a round.
    do {
      index.put(left.stream().collect(Collectors.toMap(path -> path, path -> empty)));
      ignored.addAll(index.git().fields("ls-files", "-z", "-c", "-i", "--exclude-standard"));
    } while (left.removeAll(Set.copyOf(index.git().fields("ls-files", "-z"))) && !left.isEmpty());
    return ignored;
  }

  Map<String, Version> storeAsTheyAre(Map<String, Entry> entries) {
    Map<String, Entry> inOrder = new TreeMap<>(entries);
    StringBuilder files = new StringBuilder();
    for (Entry entry : inOrder.values()) {
      Path file = directory.resolve(Ids.random());
      write(file, contentOf(entry));
      files.append(QuotedPaths.quote(FileNames.of(file))).append('\n');
    }
    Map<String, Version> versions = new HashMap<>();
    if (!inOrder.isEmpty()) {
      byte[] names = files.toString().getBytes(UTF_8);
      Iterator<String> ids =
          new String(git().run(names, "hash-object", "-w", "--no-filters", "--stdin-paths"), UTF_8)
              .lines()
              .iterator();
      inOrder.forEach((path, entry) -> versions.put(path, new Version(modeOf(entry), ids.next())));
    }
    return versions;
  }

  /**
   * Stores the files as {@code git add} would over their committed versions. One that git refuses
   * goes into {@code omitted}.
   */
  Map<String, Version> add(
      Map<String, Entry> entries, Map<String, Version> committed, Map<String, String> omitted) {
    Map<String, Entry> files = new TreeMap<>(entries);
    files.values().removeIf(entry -> entry.kind() != Entry.Kind.FILE);
    Map<String, Entry> links = new HashMap<>(entries);
    links.keySet().removeAll(files.keySet());
    Map<String, Version> versions = new HashMap<>(storeAsTheyAre(links));

    Map<String, String> filters = filtersOf(files.keySet());
    needsAFilter = filters.values().stream().anyMatch(filter -> !filter.equals("lfs"));
    files.forEach(
        (path, entry) ->
            place(path, "lfs".equals(filters.get(path)) ? pointerTo(entry) : contentOf(entry)));
    PrivateIndex index = newIndex();
    Map<String, Version> earlier = new TreeMap<>(committed);
    earlier.keySet().retainAll(files.keySet());
    index.put(earlier);
    index.remove(index.addWhatGitTakes(List.copyOf(files.keySet())));
    for (PrivateIndex.Entry added : PrivateIndex.entriesOf(index.git(), ".")) {
      String mode = modeOf(requireNonNull(files.get(added.path())));
      versions.put(added.path(), new Version(mode, added.version().id()));
    }
    files.keySet().stream()
        .filter(path -> !versions.containsKey(path))
        .forEach(path -> omitted.put(path, PrivateIndex.REFUSED));
    return versions;
  }

  private Map<String, String> filtersOf(Collection<String> paths) {
    List<String> fields = git().fields(paths, "check-attr", "-z", "--stdin", "filter");
    Map<String, String> filters = new HashMap<>();
    for (int i = 0; i < fields.size(); i += 3) {
      filters.put(fields.get(i), fields.get(i + 2));
    }
    filters.values().removeAll(Set.of("unspecified", "unset", "set"));
    return filters;
  }

  /** What the LFS filter makes of a file. It leaves an empty file or a pointer as it is. */
  private InputStream pointerTo(Entry entry) {
    try (InputStream content = contentOf(entry)) {
      byte[] start = content.readNBytes(LFS_POINTER.length());
      if (start.length == 0 || new String(start, UTF_8).equals(LFS_POINTER)) {
        return contentOf(entry);
      }
      MessageDigest digest = Ids.sha256();
      digest.update(start);
      content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      String fields =
          "oid sha256:" + HexFormat.of().formatHex(digest.digest()) + "\nsize " + entry.bytes();
      return new ByteArrayInputStream((LFS_POINTER + fields + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw Disk.failure("read", tree, e);
    }
  }

  private InputStream contentOf(Entry entry) {
    return entry.kind() == Entry.Kind.LINK
        ? new ByteArrayInputStream(FileNames.encode(requireNonNull(entry.text())))
        : checkpoint.read(entry);
  }

  /** A file of rules may be there already. */
  private void place(String path, InputStream content) {
    if (written.add(path)) {
      Path file = FileNames.resolve(tree, path);
      Disk.privateDirectory(requireNonNull(file.getParent()));
      write(file, content);
    }
  }

  private PrivateIndex newIndex() {
    return new PrivateIndex(git(), directory.resolve(Ids.random()));
  }

  private static void write(Path file, InputStream content) {
    try (content;
        OutputStream out = Files.newOutputStream(file, CREATE_NEW)) {
      content.transferTo(out);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  private static String modeOf(Entry entry) {
    if (entry.kind() == Entry.Kind.LINK) {
      return Version.LINK;
    }
    return entry.isExecutable() ? Version.EXECUTABLE : Version.FILE;
  }
}
