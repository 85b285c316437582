package dev.drover.worker.workspace.checkpoint;

import dev.drover.model.Ids;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Packer;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Confinement;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.LfsPointer;
import dev.drover.worker.workspace.git.Repository;
import dev.drover.worker.workspace.worktree.LinkedWorktree;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds, scan after scan, how a workspace differs from its base, and stores what does. */
final class WorkspaceScanner {
  /** The entries outside git directories, and those in them. */
  record Listing(List<Entry> work, List<Entry> git) {
    static final Listing EMPTY = new Listing(List.of(), List.of());
  }

  final BaseTree base;
  private final LocalCopy copy;
  private final FileTree tree;
  private final boolean isUsers;
  private final Set<String> baseFiles;
  private final Map<String, LfsPointer> lfsPointers;

  /** The permissions that a new directory gets here, and so those that a checkout gives. */
  private final int usualPermissions;

  /** Until the first scan, the entries of the last checkpoint. */
  private @Nullable Map<String, Entry> inherited;

  private WorkspaceScanner(
      LocalCopy copy,
      FileTree tree,
      BaseTree base,
      boolean isUsers,
      Set<String> baseFiles,
      Map<String, LfsPointer> lfsPointers,
      int usualPermissions,
      Map<String, Entry> inherited) {
    this.copy = copy;
    this.tree = tree;
    this.base = base;
    this.isUsers = isUsers;
    this.baseFiles = baseFiles;
    this.lfsPointers = lfsPointers;
    this.usualPermissions = usualPermissions;
    this.inherited = inherited;
  }

  /** Reads the base. Of a user's directory, paths start at the top of its repository. */
  static WorkspaceScanner open(
      LocalCopy copy, LocalCopy.Metadata metadata, Git git, Path temporary, Listing last) {
    Path top = metadata.isOurs() ? git.directory() : git.topLevel();
    String under =
        metadata.isOurs() ? "" : FileNames.of(top.relativize(Confinement.real(git.directory())));
    BaseTree base = new BaseTree(top, under);
    Base origin = metadata.originOrBase();
    if (origin != null) {
      // With no stored base, only the remote has a clone's commit, and that may be gone.
      // Scratch has no repository beside its own.
      boolean restorable = metadata.workspace().path() != null || origin.stored() != null;
      origin.checkouts().forEach(checkout -> base.add(git, temporary, checkout, restorable));
      base.followSubmodules(git, temporary, !metadata.isOurs());
    }
    Set<String> baseFiles = copy.baseFiles();
    Optional<Path> users = LinkedWorktree.of(copy, metadata, git).map(linked -> linked.user.common);
    Map<String, LfsPointer> pointers =
        users.filter(common -> Files.isDirectory(common.resolve("lfs"))).isPresent()
                || baseFiles.stream().anyMatch(path -> path.contains("/lfs/objects/"))
            ? base.lfsPointers(
                git,
                temporary,
                object ->
                    baseFiles.contains(object)
                        || users
                            .filter(
                                common ->
                                    Files.exists(
                                        common.resolve(object.replaceFirst("^\\.git/", ""))))
                            .isPresent())
            : Map.of();
    Map<String, Entry> inherited = new HashMap<>();
    Stream.concat(last.work().stream(), last.git().stream())
        .forEach(entry -> inherited.put(entry.path(), entry));
    FileTree.Scope scope =
        !metadata.isOurs()
            ? FileTree.Scope.FILES_ONLY
            : origin == null ? FileTree.Scope.EVERYTHING : FileTree.Scope.NOT_IGNORED;
    return new WorkspaceScanner(
        copy,
        new FileTree(top, under, scope),
        base,
        !metadata.isOurs(),
        baseFiles,
        pointers,
        usualPermissions(temporary),
        inherited);
  }

  Listing scan(LocalCopy.Metadata metadata, Git git, Path temporary, Packer packer, long maxBytes) {
    LinkedWorktree.Export export = exportOf(metadata, git);
    base.followSubmodules(git, temporary, isUsers);
    List<FileNode> nodes = tree.scan(git, base::has, export.mounts());
    Set<String> vouched = inherited == null ? Set.of() : inherit(nodes, inherited, git);
    inherited = null;

    List<Entry> work = new ArrayList<>();
    List<Entry> inGit = new ArrayList<>();
    List<FileNode> differing = new ArrayList<>();
    int ofBase = 0;
    for (FileNode node : nodes) {
      BaseTree.Item item = base.get(node.path);
      ofBase += item == null ? 0 : 1;
      if (item == null ? isWorthSaving(node) : !isAsInBase(node, item, vouched)) {
        differing.add(node);
      } else if (item != null && node.entry != null) {
        work.add(node.entry);
      }
    }
    String indexBase =
        base.checkouts().stream()
            .filter(checkout -> checkout.path().isEmpty())
            .map(Base.Checkout::commit)
            .findFirst()
            .orElse(null);
    new FileCopier(packer, git, new GitPointers(git.directory(), export.moved()), indexBase)
        .copy(
            differing,
            maxBytes,
            (node, entry) -> (node.role() == PathRole.WORK ? work : inGit).add(entry));
    if (ofBase < base.paths().size()) {
      work.addAll(absent(nodes));
    }
    return new Listing(work, inGit);
  }

  /** How many paths it keeps in memory. */
  int size() {
    return tree.size() + base.paths().size();
  }

  /** If that fails, the {@code .git} file is named as unsaved, and the files are still saved. */
  private LinkedWorktree.Export exportOf(LocalCopy.Metadata metadata, Git git) {
    return Repository.attempt(() -> LinkedWorktree.export(copy, metadata, git))
        .orElse(LinkedWorktree.Export.NONE);
  }

  /** Returns the paths that need not be read. */
  private Set<String> inherit(List<FileNode> nodes, Map<String, Entry> last, Git git) {
    nodes.forEach(node -> node.entry = last.get(node.path));
    Set<String> vouched = base.vouchedFor(git, !isUsers);
    vouched.removeAll(last.keySet());
    return vouched;
  }

  private boolean isWorthSaving(FileNode node) {
    return node.role() == PathRole.WORK ? !ignoresItself(node) : !baseFiles.contains(node.path);
  }

  /** A restored, empty {@code .venv} would tell a set-up command that it had nothing to do. */
  private boolean ignoresItself(FileNode directory) {
    return directory.isDirectory()
        && directory.judgedBy > 0
        && directory.children().stream().allMatch(child -> Boolean.TRUE.equals(child.matchesRule));
  }

  /** If so, its entry is then that of an LFS file, or none. */
  private boolean isAsInBase(FileNode node, BaseTree.Item item, Set<String> vouched) {
    if (node.problem() != null || !item.restorable()) {
      return false;
    }
    if (node.comparedAt != node.version()) {
      node.comparedAt = node.version();
      try {
        boolean fits = hasModeOf(item, node.stat());
        boolean isBlob =
            fits && (item.isDirectory() || hasBytesOf(item, node, vouched.contains(node.path)));
        LfsPointer pointer = fits && !isBlob ? lfsPointers.get(node.path) : null;
        node.isAsInBase = isBlob || (pointer != null && hasBytesOf(pointer, node));
        if (node.isAsInBase) {
          node.entry =
              pointer == null
                  ? null
                  : new Entry(
                      node.path,
                      Entry.Kind.LFS,
                      node.stat().permissions(),
                      pointer.bytes(),
                      0,
                      null,
                      pointer.sha256());
        }
      } catch (IOException leftToTheCopier) {
        node.isAsInBase = false;
      }
    }
    return node.isAsInBase;
  }

  private boolean hasModeOf(BaseTree.Item item, FileStat stat) {
    if (item.isLink()) {
      return stat.isLink();
    }
    int usual = usualPermissions & (item.isDirectory() || item.isExecutable() ? 0777 : 0666);
    // A user's own files are never restored, so only what git would record of them counts.
    return (item.isDirectory() ? stat.isDirectory() : stat.isFile())
        && ((stat.permissions() ^ usual) & (isUsers ? 0100 : 0777)) == 0;
  }

  private boolean hasBytesOf(BaseTree.Item item, FileNode node, boolean vouched)
      throws IOException {
    boolean sameSize = node.stat().bytes() == item.bytes();
    if (vouched || !sameSize) {
      // Another size may come of a conversion, as of line ends, which a restore would not repeat.
      return vouched && (sameSize || isUsers);
    }
    try (InputStream in =
        item.isLink()
            ? new ByteArrayInputStream(
                FileNames.encode(FileNames.of(Files.readSymbolicLink(node.file))))
            : node.open()) {
      return item.matches(in);
    }
  }

  private static boolean hasBytesOf(LfsPointer pointer, FileNode node) throws IOException {
    try (InputStream in = node.open()) {
      return node.stat().bytes() == pointer.bytes()
          && BaseTree.hexDigest(Ids.sha256(), in).equals(pointer.sha256());
    }
  }

  /** What a directory that cannot be read holds is unknown, and so not absent. */
  private List<Entry> absent(List<FileNode> nodes) {
    Set<String> missing = new HashSet<>(base.paths());
    Set<String> unreadable = new HashSet<>();
    for (FileNode node : nodes) {
      missing.remove(node.path);
      if (node.problem() != null) {
        unreadable.add(node.path);
      }
    }
    return missing.stream()
        .filter(path -> !SizeLimit.isAtOrUnder(path, unreadable))
        .sorted()
        .map(Entry::absent)
        .toList();
  }

  private static int usualPermissions(Path temporary) {
    Path probe = temporary.resolve(Ids.random());
    try {
      return FileStat.of(Files.createDirectory(probe)).permissions();
    } catch (IOException e) {
      throw Disk.failure("create", probe, e);
    }
  }
}
