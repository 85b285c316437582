package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One path of a {@link FileTree}, with what earlier scans have learned of it. */
final class FileNode {
  private static final int MAX_SMALL_BYTES = 4 << 20;

  /** As {@link FileNames} writes it, from the tree's top. */
  final String path;

  final String name;
  final Path file;

  /** Whether an ignore rule matches it. Unknown until git has been asked. */
  @Nullable Boolean matchesRule;

  /** Of a directory that is a repository's top. */
  @Nullable IgnoreRules rules;

  /** The version of a directory's {@code .gitignore} by which its children were judged. */
  int judgedBy;

  /** The version at which it was compared with the base, and what that showed. */
  int comparedAt;

  boolean isAsInBase;

  /** What it was last saved as, and at which version. */
  @Nullable Entry entry;

  int savedAt;

  private PathRole role = PathRole.WORK;
  private @Nullable FileStat stat;
  private @Nullable String problem;
  private boolean settled;
  private int lastScan;
  private int version;
  private int listedAt;
  private List<FileNode> children = List.of();

  FileNode(String path, Path file) {
    this.path = path;
    this.name = path.substring(path.lastIndexOf('/') + 1);
    this.file = file;
  }

  /** Looks at the disk, at most once in each scan. {@code began} is when that scan did. */
  void refresh(int scan, long began) {
    if (lastScan == scan) {
      return;
    }
    lastScan = scan;
    FileStat before = stat;
    try {
      stat = FileStat.of(file);
      if (settled && stat.equals(before)) {
        return;
      }
      settled = stat.isSettledAt(began);
      problem = null;
    } catch (IOException e) {
      stat = null;
      fail(e);
    }
    if (stat == null || before == null || stat.type() != before.type()) {
      matchesRule = null;
      children = List.of();
    }
    version = scan;
  }

  /** The last scan in which it may have changed. */
  int version() {
    return version;
  }

  /** Only for one that {@link #exists}. */
  FileStat stat() {
    return requireNonNull(stat);
  }

  /** A socket or a pipe has nothing to save, so it does not count. */
  boolean exists() {
    return stat != null && (stat.isFile() || stat.isDirectory() || stat.isLink());
  }

  boolean isDirectory() {
    return stat != null && stat.isDirectory();
  }

  /** Why it cannot be read. */
  @Nullable String problem() {
    return problem;
  }

  void fail(IOException cause) {
    settled = false;
    problem = cause instanceof NoSuchFileException ? null : Disk.reason(cause);
  }

  PathRole role() {
    return role;
  }

  void setRole(PathRole now) {
    if (now != role) {
      role = now;
      savedAt = 0;
    }
  }

  /** By name. */
  List<FileNode> children() {
    return children;
  }

  @Nullable FileNode child(String wanted) {
    int at =
        Collections.binarySearch(
            children, new FileNode(wanted, file), Comparator.comparing(node -> node.name));
    return at < 0 ? null : children.get(at);
  }

  boolean needsListing() {
    return listedAt != version;
  }

  /** Keeps the nodes of the children that are still there. {@code mounts} are added, by name. */
  void list(Map<String, Path> mounts) {
    Map<String, Path> files = new TreeMap<>();
    try (DirectoryStream<Path> found = Files.newDirectoryStream(file)) {
      found.forEach(child -> files.put(FileNames.of(child.getFileName()), child));
    } catch (IOException e) {
      fail(e);
    } catch (DirectoryIteratorException e) {
      fail(requireNonNull(e.getCause()));
    }
    files.putAll(mounts);
    Map<Path, FileNode> known = new HashMap<>();
    children.forEach(child -> known.put(child.file, child));
    List<FileNode> now = new ArrayList<>(files.size());
    files.forEach(
        (child, at) ->
            now.add(known.containsKey(at) ? known.get(at) : new FileNode(pathOf(child), at)));
    children = now;
    listedAt = version;
  }

  InputStream open() throws IOException {
    return Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS);
  }

  /** For a file of git's that is rewritten in memory. */
  byte[] readSmall() throws IOException {
    if (stat().bytes() > MAX_SMALL_BYTES) {
      throw new IOException("it is too large for what git keeps there");
    }
    try (InputStream in = open()) {
      return in.readNBytes(MAX_SMALL_BYTES);
    }
  }

  String pathOf(String child) {
    return path.isEmpty() ? child : path + "/" + child;
  }
}
