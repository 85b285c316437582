package dev.drover.worker.workspace.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Ids;
import dev.drover.platform.checkpoint.Base.Checkout;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import dev.drover.worker.workspace.git.Repository;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files of the commit that a workspace began from, and of its submodules' commits. A checkpoint
 * leaves out a file that is byte for byte as here, if a restore can get it from the base.
 */
final class BaseTree {
  private static final int GITLINK = 0160000;
  private static final int DIRECTORY = 0040000;

  /**
   * One path of a commit.
   *
   * @param mode as git writes it
   * @param restorable whether a restore writes it before it reads the checkpoint
   */
  record Item(int mode, String id, long bytes, Repository repository, boolean restorable) {
    boolean isDirectory() {
      return mode == DIRECTORY || mode == GITLINK;
    }

    boolean isExecutable() {
      return (mode & 0100) != 0;
    }

    boolean isLink() {
      return mode == 0120000;
    }

    /** Whether the stream has this blob's bytes. */
    boolean matches(InputStream content) throws IOException {
      try {
        MessageDigest digest = MessageDigest.getInstance(id.length() == 40 ? "SHA-1" : "SHA-256");
        digest.update(("blob " + bytes + "\0").getBytes(UTF_8));
        return hexDigest(digest, content).equals(id);
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("Every JDK has SHA-1 and SHA-256", e);
      }
    }
  }

  final Path top;

  /** Only the paths below this one count, unless it is empty. */
  final String under;

  private final Map<String, Item> items = new HashMap<>();
  private final List<Checkout> checkouts = new ArrayList<>();
  private final Set<String> gitlinks = new TreeSet<>();
  private final Map<String, List<String>> submoduleFiles = new HashMap<>();
  private final List<String> attributeFiles = new ArrayList<>();

  BaseTree(Path top, String under) {
    this.under = under;
    this.top = top;
  }

  /** Adds a commit's files, unless its repository has lost them. */
  void add(Git git, Path temporary, Checkout checkout, boolean restorable) {

    Repository repository =
        new Repository(top, FileNames.resolve(top, checkout.gitDirectory()).toString());
    Path listing = temporary.resolve(Ids.random());
    if (!repository.writes(
        git, listing, "ls-tree", "-r", "-t", "-l", "-z", "--full-tree", checkout.commit())) {
      return;
    }
    List<String> paths = new ArrayList<>();
    for (String line : FileNames.split(Disk.read(git.checked(listing)))) {
      int tab = line.indexOf('\t');
      String path =
          (checkout.path().isEmpty() ? "" : checkout.path() + "/") + line.substring(tab + 1);
      if (under.isEmpty() || path.startsWith(under + "/")) {
        // The mode, the type, the id, and the size or a dash.
        int id = line.indexOf(' ', 7) + 1;
        String size = line.substring(line.lastIndexOf(' ', tab) + 1, tab);
        put(
            path,
            new Item(
                Integer.parseInt(line, 0, 6, 8),
                line.substring(id, line.indexOf(' ', id)),
                Character.isDigit(size.charAt(0)) ? Long.parseLong(size) : -1,
                repository,
                restorable));
        paths.add(path);
      }
    }
    Disk.delete(listing);
    if (restorable) {
      checkouts.add(checkout);
    } else if (!checkout.path().isEmpty()) {
      submoduleFiles.put(checkout.path(), paths);
    }
  }

  /** Adds the submodules that have been checked out since, and drops those that no longer are. */
  void followSubmodules(Git git, Path temporary, boolean restorable) {
    Set<String> seen = new HashSet<>();
    checkouts.forEach(checkout -> seen.add(checkout.path()));
    while (!seen.containsAll(gitlinks)) {
      for (String path : List.copyOf(gitlinks)) {
        Item link = items.get(path);
        if (seen.add(path)) {
          if (link == null
              || !Files.exists(FileNames.resolve(top, path + "/.git"), NOFOLLOW_LINKS)) {
            requireNonNullElse(submoduleFiles.remove(path), List.<String>of())
                .forEach(items::remove);
          } else if (!submoduleFiles.containsKey(path)) {
            add(git, temporary, new Checkout(path, link.id(), path + "/.git"), restorable);
          }
        }
      }
    }
  }

  @Nullable Item get(String path) {
    return items.get(path);
  }

  boolean has(String path) {
    return items.containsKey(path);
  }

  Set<String> paths() {
    return items.keySet();
  }

  /** Those whose files are restorable. */
  List<Checkout> checkouts() {
    return List.copyOf(checkouts);
  }

  List<String> attributeFiles() {
    return attributeFiles;
  }

  /**
   * The paths of which git's index shows that they are as in the base, which saves reading them.
   * With {@code exactly}, those are left out that a filter may have changed without changing their
   * size.
   */
  Set<String> vouchedFor(Git git, boolean exactly) {
    Set<String> vouched = new HashSet<>();
    for (Checkout checkout : checkouts) {
      String prefix = checkout.path().isEmpty() ? "" : checkout.path() + "/";
      Repository repository = Repository.at(FileNames.resolve(top, checkout.path()));
      repository
          .fields(
              git,
              "diff-index",
              "--name-only",
              "-z",
              "--no-renames",
              "--ignore-submodules=all",
              checkout.commit(),
              "--")
          .map(Set::copyOf)
          .ifPresent(
              changed ->
                  repository
                      .fields(
                          git,
                          "ls-files",
                          "-v",
                          "-z",
                          "--",
                          exactly ? ":(attr:!filter !working-tree-encoding)" : ".")
                      .orElse(List.of())
                      .stream()
                      // Any other tag says that git does not look at the file.
                      .filter(line -> line.startsWith("H "))
                      .map(line -> line.substring(2))
                      .filter(path -> !changed.contains(path))
                      .forEach(path -> vouched.add(prefix + path)));
    }
    return vouched;
  }

  /** The LFS pointers among the restorable files, by path, whose content comes with the base. */
  Map<String, LfsPointer> lfsPointers(Git git, Path temporary, Predicate<String> comesWithBase) {
    Map<String, LfsPointer> pointers = new HashMap<>();
    for (Checkout checkout : checkouts) {
      String prefix = checkout.path().isEmpty() ? "" : checkout.path() + "/";
      Map<String, Item> small = new HashMap<>();
      for (String path :
          Repository.at(FileNames.resolve(top, checkout.path()))
              .fields(git, "ls-files", "-z", "--", ":(attr:filter=lfs)")
              .orElse(List.of())) {
        Optional.ofNullable(items.get(prefix + path))
            .filter(item -> item.bytes() > 0 && item.bytes() < LfsPointer.MAX_BYTES)
            .ifPresent(item -> small.put(prefix + path, item));
      }
      GitBlobs.read(
          git,
          temporary,
          small,
          (path, item, in) ->
              LfsPointer.parse(in.readAllBytes())
                  .filter(
                      pointer ->
                          comesWithBase.test(
                              checkout.gitDirectory() + "/" + LfsPointer.pathOf(pointer.sha256())))
                  .ifPresent(pointer -> pointers.put(path, pointer)));
    }
    return pointers;
  }

  static String hexDigest(MessageDigest digest, InputStream content) throws IOException {
    content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    return HexFormat.of().formatHex(digest.digest());
  }

  private void put(String path, Item item) {
    items.put(path, item);
    if (item.mode() == GITLINK) {
      gitlinks.add(path);
    } else if (path.endsWith(".gitattributes")) {
      attributeFiles.add(path);
    }
  }
}
