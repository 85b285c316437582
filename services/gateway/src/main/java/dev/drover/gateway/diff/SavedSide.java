package dev.drover.gateway.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import dev.drover.model.Ids;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.diff.Attributes;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.PrivateIndex;
import dev.drover.platform.diff.Selection;
import dev.drover.platform.diff.SizeBudget;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Makes git's blobs of one side's files. A checkpoint holds a workspace's raw bytes, so git adds
 * them in a working tree that has the side's attributes. No link is ever made there, so no write
 * can leave it.
 */
final class SavedSide {
  private static final String LFS_POINTER = "version https://git-lfs.github.com/spec/v1\n";

  /** How much of a file is looked at, to tell whether git would store it as it is. */
  private static final int SAMPLE_BYTES = 1 << 20;

  private final Checkpoint checkpoint;
  private final Selection selection;
  private final Area side;
  private final Path directory;
  private final Path tree;
  private final TemporaryGit git;
  private final Set<String> written = new HashSet<>();
  private boolean needsAFilter;

  SavedSide(
      Checkpoint checkpoint, Area side, Selection selection, TemporaryGit git, Path directory) {
    this.selection = selection;
    this.checkpoint = checkpoint;
    this.side = side;
    this.directory = directory;
    this.tree = directory.resolve(side.name());
    this.git = git.with("GIT_WORK_TREE", tree);
  }

  /** Git, with this side's rules. */
  TemporaryGit git() {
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
    List<String> large =
        entries.keySet().stream()
            .filter(path -> selection.takesStandIn(requireNonNull(entries.get(path)).bytes()))
            .toList();
    return store(entries, Attributes.of(git(), large), true);
  }

  /**
   * Stores the files as {@code git add} would over their committed versions. One that git refuses
   * goes into {@code omitted}.
   *
   * @param committed gives the committed versions of some paths
   */
  Map<String, Version> add(
      Map<String, Entry> entries,
      Function<Set<String>, Map<String, Version>> committed,
      Map<String, String> omitted) {
    Attributes attributes = Attributes.of(git(), entries.keySet());
    Map<String, Version> stored = store(entries, attributes, false);
    Map<String, Entry> converted = new TreeMap<>(entries);
    converted.keySet().removeAll(stored.keySet());
    converted.forEach(
        (path, entry) -> {
          String filter = attributes.filterOf(path);
          needsAFilter |= filter != null && !filter.equals("lfs");
          place(path, "lfs".equals(filter) ? pointerTo(entry) : contentOf(entry));
        });

    PrivateIndex index = newIndex();
    index.put(new TreeMap<>(stored));
    index.put(new TreeMap<>(committed.apply(converted.keySet())));
    index.remove(index.addWhatGitTakes(List.copyOf(converted.keySet())));
    Map<String, Version> versions = new HashMap<>();
    for (PrivateIndex.Entry added : PrivateIndex.entriesOf(index.git(), ".")) {
      String mode = modeOf(requireNonNull(entries.get(added.path())));
      versions.put(added.path(), new Version(mode, added.version().id()));
    }
    entries.keySet().stream()
        .filter(path -> !versions.containsKey(path))
        .forEach(path -> omitted.put(path, PrivateIndex.REFUSED));
    return versions;
  }

  /** Stores each entry that git would not convert, or with {@code all} every one. */
  private Map<String, Version> store(
      Map<String, Entry> entries, Attributes attributes, boolean all) {
    Path file = directory.resolve(Ids.random());
    try (BlobImport blobs = new BlobImport(file)) {
      for (Entry entry : entries.values()) {
        String path = entry.path();
        InputStream content = contentOf(entry);
        byte[] start = content.readNBytes(SAMPLE_BYTES);
        boolean whole = start.length < SAMPLE_BYTES;
        boolean binary = Bytes.contains(start, (byte) 0) && attributes.leavesBinaryAlone(path);
        boolean plain = whole && !Bytes.contains(start, (byte) '\r') && !attributes.rewrites(path);
        if (binary && selection.takesStandIn(entry.bytes())) {
          byte[] standIn = Selection.standInFor(String.valueOf(entry.content()));
          blobs.add(path, modeOf(entry), standIn.length, new ByteArrayInputStream(standIn));
        } else if (all || binary || plain || entry.kind() == Entry.Kind.LINK) {
          blobs.add(
              path,
              modeOf(entry),
              whole ? start.length : entry.bytes(),
              new SequenceInputStream(new ByteArrayInputStream(start), content));
        }
      }
      return blobs.storeIn(git());
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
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
