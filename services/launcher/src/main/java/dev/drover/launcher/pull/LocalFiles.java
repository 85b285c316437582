package dev.drover.launcher.pull;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import dev.drover.launcher.local.LocalGit;
import dev.drover.platform.diff.PrivateIndex;
import dev.drover.platform.diff.QuotedPaths;
import dev.drover.platform.diff.Version;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.LfsPointer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the user's files from the disk, whether git tracks them, ignores them or neither. */
final class LocalFiles {
  private static final Version SPECIAL = new Version("", "a socket, a pipe or a device");

  private final Checkout checkout;
  private final Map<String, PrivateIndex.Entry> index = new HashMap<>();
  private final Set<String> touched;
  private final String idAlgorithm;
  private final boolean hasModes;
  private final boolean hasLinks;

  LocalFiles(Checkout checkout) {
    LocalGit git = checkout.git();
    this.checkout = checkout;
    PrivateIndex.entriesOf(git, ".").forEach(entry -> index.put(entry.path(), entry));
    this.touched = Set.copyOf(git.fields("diff-files", "-z", "--name-only", "--ignore-submodules"));
    this.idAlgorithm = checkout.objectFormat().equals("sha1") ? "SHA-1" : "SHA-256";
    this.hasModes = git.isOn("core.fileMode", true) && Disk.isPosix(checkout.top());
    this.hasLinks = git.isOn("core.symlinks", true);
  }

  /** What the user's index holds. */
  Tree staged() {
    NavigableMap<String, Version> entries = new TreeMap<>();
    index.forEach((path, entry) -> entries.put(path, entry.version()));
    return new Tree(entries);
  }

  /** The id of a file with nothing in it, which is what {@code git add -N} stages. */
  String emptyId() {
    return idOf(new byte[0]);
  }

  /** Nothing is read through a link: a path behind one is absent. */
  Map<String, LocalFile> read(Collection<String> paths) {
    Map<String, LocalFile> files = new HashMap<>();
    Map<String, String> regular = new LinkedHashMap<>();
    for (String path : paths) {
      Path file = checkout.resolve(path);
      boolean isReachable = Links.obstacleTo(checkout.top(), file).isEmpty();
      String stamp = isReachable ? LocalFile.stampOf(file) : "";
      if (stamp.isEmpty()) {
        files.put(path, absent(path));
      } else if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
        regular.put(path, stamp);
      } else {
        files.put(path, new LocalFile(Set.of(linkOrSpecial(file)), stamp));
      }
    }
    Iterator<String> converted =
        checkout
            .git()
            .lines(
                regular.keySet().stream().map(QuotedPaths::quote).toList(),
                "hash-object",
                "--stdin-paths")
            .iterator();
    regular.forEach(
        (path, stamp) -> files.put(path, new LocalFile(formsOf(path, converted.next()), stamp)));
    return files;
  }

  /** What stands in the way of a file at the path: a link or a file above it, or those under it. */
  List<String> inTheWayOf(String path) {
    Path file = checkout.resolve(path);
    Optional<Path> obstacle = Links.obstacleTo(checkout.top(), file);
    if (obstacle.isPresent() || !Files.isDirectory(file, NOFOLLOW_LINKS)) {
      return obstacle.map(checkout::pathOf).stream().toList();
    }
    try (Stream<Path> held =
        Files.find(file, Integer.MAX_VALUE, (each, found) -> !found.isDirectory())) {
      return held.map(checkout::pathOf).toList();
    } catch (IOException e) {
      throw Disk.failure("list", file, e);
    }
  }

  /** A file that a sparse checkout leaves out has not been deleted. */
  private LocalFile absent(String path) {
    PrivateIndex.Entry entry = index.get(path);
    return entry != null && entry.skipsWorktree() && !entry.version().isGitlink()
        ? new LocalFile(Set.of(entry.version()), LocalFile.ABSENT.stamp())
        : LocalFile.ABSENT;
  }

  private Version linkOrSpecial(Path file) {
    try {
      return Files.isSymbolicLink(file)
          ? new Version(
              Version.LINK, idOf(FileNames.encode(FileNames.of(Files.readSymbolicLink(file)))))
          : SPECIAL;
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  private Set<Version> formsOf(String path, String converted) {
    Path file = checkout.resolve(path);
    Set<Version> forms = new HashSet<>();
    try (HashingInputStream in =
        new HashingInputStream(Hashing.sha256(), Files.newInputStream(file, NOFOLLOW_LINKS))) {
      long bytes = Files.size(file);
      MessageDigest raw = blobOf(bytes);
      in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), raw));
      String pointer = new LfsPointer(in.hash().toString(), bytes).text();
      List<String> contents =
          List.of(converted, HexFormat.of().formatHex(raw.digest()), idOf(pointer.getBytes(UTF_8)));
      for (String mode : modesOf(file)) {
        contents.forEach(id -> forms.add(new Version(mode, id)));
      }
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
    // No filter runs here, but git knows what one made of a file that has not been touched since.
    PrivateIndex.Entry entry = index.get(path);
    if (entry != null && entry.isPlain() && !touched.contains(path)) {
      forms.add(entry.version());
    }
    return forms;
  }

  private List<String> modesOf(Path file) throws IOException {
    List<String> modes = new ArrayList<>(List.of(Version.FILE, Version.EXECUTABLE));
    if (hasModes) {
      boolean runs =
          Files.getPosixFilePermissions(file, NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_EXECUTE);
      modes.remove(runs ? Version.FILE : Version.EXECUTABLE);
    }
    if (!hasLinks) {
      modes.add(Version.LINK);
    }
    return modes;
  }

  private String idOf(byte[] content) {
    return HexFormat.of().formatHex(blobOf(content.length).digest(content));
  }

  private MessageDigest blobOf(long bytes) {
    try {
      MessageDigest id = MessageDigest.getInstance(idAlgorithm);
      id.update(("blob " + bytes + "\0").getBytes(UTF_8));
      return id;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-1 and SHA-256", e);
    }
  }
}
