package dev.drover.worker.workspace.worktree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import dev.drover.worker.workspace.git.Placeholders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Copies objects and their LFS content out of a user's repository, as plain files. They gather in a
 * directory that no sandbox sees, so git writes to neither the user's repository nor the session's.
 */
final class ObjectCopier {
  private static final int IDS_PER_CALL = 10_000;

  /** In a git directory, the files that never change, and the directories above them. */
  private static final Pattern OBJECT_FILE =
      Pattern.compile(
          "objects(/\\p{XDigit}{2}(/\\p{XDigit}+)?|/pack(/\\w+-\\p{XDigit}+\\.\\w+)?)?"
              + "|lfs(/objects(/\\p{XDigit}+)*)?");

  /** No LFS pointer is shorter than its version, its hash and its size. */
  private static final int MIN_POINTER_BYTES = 120;

  /**
   * Objects that the user's repository has, and the hashes of the LFS content that they name.
   *
   * @param storedBytes about what a copy of them takes
   * @param fullBytes what they would take with no compression
   */
  record Selection(List<String> ids, Set<String> lfs, long storedBytes, long fullBytes) {}

  private final UserRepository user;
  private final Path gathered;

  ObjectCopier(UserRepository user, LocalCopy copy) {
    this.user = user;
    this.gathered = copy.worktreeState().resolve("incoming");
  }

  /**
   * The objects that the revisions lead to, as {@code git rev-list} reads them. What is missing is
   * passed over, and is not fetched.
   */
  static List<String> reachable(Git git, Collection<String> revisions, String... options) {
    Stream<String> command =
        Stream.of(
            "rev-list",
            "--objects",
            "--no-object-names",
            "--missing=allow-any",
            "--ignore-missing");
    return git.withInput(lines(revisions))
        .run(
            Stream.of(command, Stream.of(options), Stream.of("--stdin"))
                .flatMap(words -> words)
                .toArray(String[]::new))
        .lines()
        .toList();
  }

  static byte[] lines(Collection<String> lines) {
    return lines.stream().map(line -> line + "\n").collect(joining()).getBytes(ISO_8859_1);
  }

  Selection select(List<String> ids) {
    return select(user.git, ids);
  }

  private Selection select(Git git, List<String> ids) {
    List<String> present = new ArrayList<>();
    Set<String> lfs = new HashSet<>();
    long stored = 0;
    long full = 0;
    for (int from = 0; from < ids.size(); from += IDS_PER_CALL) {
      List<String> smallBlobs = new ArrayList<>();
      String answer =
          git.withInput(lines(ids.subList(from, Math.min(ids.size(), from + IDS_PER_CALL))))
              .run(
                  "cat-file",
                  "--buffer",
                  "--batch-check=%(objectname) %(objecttype) %(objectsize) %(objectsize:disk)");
      for (String line : answer.lines().filter(line -> !line.endsWith(" missing")).toList()) {
        String[] fields = line.split(" ", -1);
        long size = Long.parseLong(fields[2]);
        present.add(fields[0]);
        full += size;
        stored += Long.parseLong(fields[3]);
        if (fields[1].equals("blob") && size >= MIN_POINTER_BYTES && size <= LfsPointer.MAX_BYTES) {
          smallBlobs.add(fields[0]);
        }
      }
      lfs.addAll(lfsContentNamedBy(git, smallBlobs));
    }
    long lfsBytes = lfs.stream().mapToLong(hash -> lfsFile(hash).toFile().length()).sum();
    return new Selection(present, lfs, stored + lfsBytes, full + lfsBytes);
  }

  /** {@code guard} may refuse a path that is to be written. */
  void copy(Selection selection, Path gitDirectory, UnaryOperator<Path> guard) {
    Disk.emptyDirectory(gathered);
    if (!selection.ids().isEmpty()) {
      pack(selection.ids());
    }
    gatherLfs(selection);
    deliver(gitDirectory, guard);
  }

  /**
   * Copies a commit's history in packs that {@code git gc} leaves alone, and the LFS content of its
   * files. Returns the paths of what it wrote, within the git directory.
   */
  List<String> copyBase(String commit, Path gitDirectory) {
    Disk.emptyDirectory(gathered);
    String tree = commit + "^{tree}";
    if (user.settings().isPartial()
        && !user.feedsSandbox
        && user.settings().get("core.sparsecheckout").isEmpty()) {
      // This fetches the files that the repository lacks, as a checkout would.
      keep(pack(List.of(tree), "--revs"));
      keep(pack(List.of(commit, "^" + tree), "--revs", "--missing=allow-promisor"));
    } else {
      keep(pack(List.of(commit), "--revs", "--missing=allow-promisor"));
    }
    if (hasLfs()) {
      gatherLfs(select(reachable(user.git, List.of(tree))));
    }
    return deliver(gitDirectory, UnaryOperator.identity());
  }

  /**
   * As {@link #copyBase}, for a repository that no agent will work in again. Where it can, it links
   * all of the user's object files instead, which takes no time or space and outlasts a {@code gc}.
   */
  List<String> linkOrCopyBase(String commit, Path gitDirectory) {
    if (user.feedsSandbox
        || new Placeholders(user.common).isSharedWithSandbox()
        || Files.exists(user.common.resolve("objects/info/alternates"))) {
      return copyBase(commit, gitDirectory);
    }
    Disk.emptyDirectory(gathered);
    try {
      for (String path : GitFiles.filesUnder(user.common, OBJECT_FILE.asMatchPredicate())) {
        Path link = gathered.resolve(path);
        if (!Files.exists(gitDirectory.resolve(path))) {
          Disk.privateDirectory(requireNonNull(link.getParent()));
          Files.createLink(link, user.common.resolve(path));
        }
      }
    } catch (IOException | UnsupportedOperationException onAnotherDiskOrBeingRepacked) {
      return copyBase(commit, gitDirectory);
    }
    return Files.isDirectory(gathered.resolve("objects"))
        ? deliver(gitDirectory, UnaryOperator.identity())
        : copyBase(commit, gitDirectory);
  }

  /** Copies what the user has of the LFS content that a commit of another repository names. */
  void copyLfs(Git other, String commit, Path gitDirectory) {
    if (hasLfs()) {
      Disk.emptyDirectory(gathered);
      gatherLfs(select(other, reachable(other, List.of(commit + "^{tree}"))));
      deliver(gitDirectory, UnaryOperator.identity());
    }
  }

  /** Those among the revisions' commits at which the user's shallow history is cut off. */
  List<String> shallowCommits(Collection<String> revisions) {
    List<String> cuts = user.read(user.common.resolve("shallow")).lines().toList();
    return cuts.isEmpty()
        ? cuts
        : user.git
            .withInput(lines(revisions))
            .run("rev-list", "--max-parents=0", "--ignore-missing", "--stdin")
            .lines()
            .filter(cuts::contains)
            .toList();
  }

  /** Git reads the user's objects through the result, and writes any others to {@code objects}. */
  Git borrowing(Git git, Path objects) {
    return git.with("GIT_OBJECT_DIRECTORY", objects)
        .with(
            "GIT_ALTERNATE_OBJECT_DIRECTORIES",
            UserSettings.quote(user.common.resolve("objects").toString()));
  }

  /** Returns each pack's path without its ending. */
  private List<String> pack(List<String> input, String... options) {
    Path packs = Disk.privateDirectory(gathered.resolve("objects/pack"));
    // Git drafts a pack among the repository's objects, and puts there what it has to fetch.
    Path drafts = Disk.privateDirectory(gathered.resolve("drafts"));
    String prefix = packs.resolve("pack").toString();
    List<String> command =
        new ArrayList<>(List.of("pack-objects", "--quiet", "--non-empty", "--delta-base-offset"));
    command.addAll(List.of(options));
    command.add(prefix);
    List<String> written =
        borrowing(user.git, drafts)
            .withInput(lines(input))
            .run(command.toArray(String[]::new))
            .lines()
            .map(hash -> prefix + "-" + hash)
            .toList();
    Disk.delete(drafts);
    if (user.settings().isPartial()) {
      mark(written, ".promisor");
    }
    return written;
  }

  private static void keep(List<String> packs) {
    mark(packs, ".keep");
  }

  private static void mark(List<String> packs, String ending) {
    packs.forEach(pack -> Disk.writeAtomically(Path.of(pack + ending), new byte[0], false));
  }

  private List<String> lfsContentNamedBy(Git git, List<String> blobs) {
    return LfsPointer.among(git, hasLfs() ? blobs : List.of()).values().stream()
        .map(LfsPointer::sha256)
        .filter(hash -> user.mayRead(lfsFile(hash)))
        .toList();
  }

  private void gatherLfs(Selection selection) {
    for (String hash : selection.lfs()) {
      Path file = gathered.resolve(LfsPointer.pathOf(hash));
      Disk.privateDirectory(requireNonNull(file.getParent()));
      try {
        Files.copy(lfsFile(hash), file);
      } catch (IOException e) {
        throw Disk.failure("copy", lfsFile(hash), e);
      }
    }
  }

  private boolean hasLfs() {
    return Files.isDirectory(lfsStorage().resolve("objects"));
  }

  private Path lfsFile(String hash) {
    return lfsStorage().resolve(LfsPointer.pathOf(hash).substring("lfs/".length()));
  }

  private Path lfsStorage() {
    return user.common.resolve(user.settings().get("lfs.storage").orElse("lfs")).normalize();
  }

  private List<String> deliver(Path gitDirectory, UnaryOperator<Path> guard) {
    // Git sees a pack once it has an index.
    List<String> paths =
        GitFiles.filesUnder(gathered).stream()
            .sorted(Comparator.comparing(path -> path.endsWith(".idx")))
            .toList();
    for (String path : paths) {
      Path file = guard.apply(gitDirectory.resolve(path));
      Disk.privateDirectory(requireNonNull(file.getParent()));
      GitFiles.move(gathered.resolve(path), file);
    }
    Disk.delete(gathered);
    return paths;
  }
}
