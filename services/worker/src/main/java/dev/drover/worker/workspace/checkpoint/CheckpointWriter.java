package dev.drover.worker.workspace.checkpoint;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Content;
import dev.drover.platform.checkpoint.Contents;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.checkpoint.Packer;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.diff.CurrentBase;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import dev.drover.worker.workspace.worktree.LinkedWorktree;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Saves a session's workspace and its agent's conversation as checkpoints. It is kept from turn to
 * turn, so that a save costs about what has changed. After a failure it cannot be used again.
 */
final class CheckpointWriter {
  private final LocalCopy copy;
  private final Checkpoints checkpoints;
  private final Packer packer;
  private final long maxBytes;
  private final FileTree state;

  /** The list changes when a linked worktree gets a repository of its own. */
  private final Optional<FileStat> baseFiles;

  /** Absent for a user's directory that is in no repository. */
  private final @Nullable WorkspaceScanner scanner;

  private final @Nullable BaseVersions baseVersions;

  /** The areas of the last checkpoint, as this writer's generation stores them. */
  private Map<Area, List<Entry>> last;

  private @Nullable Manifest lastManifest;
  private List<Entry> turnStart;

  private CheckpointWriter(
      LocalCopy copy,
      Checkpoints checkpoints,
      Packer packer,
      long maxBytes,
      @Nullable WorkspaceScanner scanner,
      @Nullable Manifest lastManifest,
      Map<Area, List<Entry>> last,
      Optional<FileStat> baseFiles) {
    this.copy = copy;
    this.checkpoints = checkpoints;
    this.packer = packer;
    this.maxBytes = maxBytes;
    this.scanner = scanner;
    this.lastManifest = lastManifest;
    this.last = last;
    this.state = new FileTree(copy.state(), "", FileTree.Scope.EVERYTHING);
    this.baseFiles = baseFiles;
    this.turnStart = lastIn(Area.WORK);
    this.baseVersions =
        scanner == null
            ? null
            : new BaseVersions(scanner.base, packer, maxBytes / 2, lastIn(Area.BASE));
  }

  /**
   * Goes on from the copy's last checkpoint. If that cannot be read, the next is written in full.
   */
  static CheckpointWriter open(
      LocalCopy copy,
      LocalCopy.Metadata metadata,
      Git git,
      Path temporary,
      Checkpoints checkpoints,
      long maxBytes) {
    Manifest saved = metadata.saved();
    Packer packer = checkpoints.newPacker(saved == null ? null : saved.id());
    Map<Area, List<Entry>> last = new EnumMap<>(Area.class);
    if (saved != null && saved.contents() != null) {
      try (Checkpoint checkpoint = checkpoints.open(saved)) {
        saved
            .contents()
            .listings()
            .keySet()
            .forEach(area -> last.put(area, checkpoint.entries(area)));
        if (saved.contents().generation().isWornOut(bytesIn(last))) {
          Packer fresh = packer;
          last.replaceAll(
              (area, entries) ->
                  entries.stream().map(entry -> fresh.copy(entry, checkpoint)).toList());
        } else {
          packer = checkpoints.packerAfter(checkpoint);
        }
      } catch (DroverException e) {
        if (!ErrorCode.CHECKPOINT_MISSING.matches(e) && !ErrorCode.CHECKPOINT_DAMAGED.matches(e)) {
          packer.close();
          throw e;
        }
        last.clear();
      }
    }
    WorkspaceScanner scanner =
        metadata.isOurs() || metadata.start() != null
            ? WorkspaceScanner.open(
                copy,
                metadata,
                git,
                temporary,
                new WorkspaceScanner.Listing(
                    last.getOrDefault(Area.WORK, List.of()),
                    last.getOrDefault(Area.GIT, List.of())))
            : null;
    return new CheckpointWriter(
        copy,
        checkpoints,
        packer,
        maxBytes,
        scanner,
        last.isEmpty() ? null : saved,
        last,
        FileStat.ifPresent(copy.baseFilesList()));
  }

  /** Notes the files as they are now, so that what differs already is not taken for the turn's. */
  void beginTurn(LocalCopy.Metadata metadata, Git git, Path temporary) {
    turnStart = scan(metadata, git, temporary, maxBytes).work();
    packer.flush();
  }

  /** If nothing has changed, the checkpoint before is named again. */
  CheckpointSaved save(
      CheckpointId id,
      LocalCopy.Metadata metadata,
      Git git,
      Path temporary,
      List<String> conversation,
      Consumer<Payload> events) {
    Instant began = Instant.now();
    Map<Area, List<Entry>> areas = new EnumMap<>(Area.class);
    Path home = Path.of(metadata.home());
    Disk.privateDirectory(copy.state());
    areas.put(Area.HOME, copyAll(nodesAt(home, conversation), git, home, maxBytes));
    areas.put(
        Area.STATE,
        copyAll(
            state.scan(git, path -> false, Map.of()),
            git,
            copy.state(),
            maxBytes - bytesIn(areas)));
    WorkspaceScanner.Listing found = scan(metadata, git, temporary, maxBytes - bytesIn(areas));
    if (scanner != null) {
      areas.put(Area.WORK, found.work());
    }
    if (metadata.isOurs()) {
      areas.put(Area.GIT, found.git());
    }
    Position position = positionOf(metadata, git, temporary, found);
    areas.put(Area.CURRENT_BASE, position.currentBaseFiles());

    if (lastManifest != null
        && isSame(turnStart, found.work())
        && Objects.equals(
            position.currentBase(), requireNonNull(lastManifest.contents()).currentBase())
        && areas.entrySet().stream()
            .allMatch(area -> isSame(lastIn(area.getKey()), area.getValue()))) {
      packer.flush();
      return new CheckpointSaved(lastManifest.id(), 0);
    }
    if (baseVersions != null) {
      areas.put(Area.TURN_START, turnStart);
      areas.put(
          Area.BASE,
          baseVersions.originalsOf(
              List.of(found.work(), turnStart, position.currentBaseFiles()), git, temporary));
    }
    Map<Area, Content> listings = packer.list(areas);
    Contents contents =
        new Contents(
            metadata.originOrBase(),
            scanner == null ? List.of() : scanner.base.checkouts(),
            position.currentBase(),
            hasAutoCrlf(git, found),
            listings,
            packer.flush());
    Manifest manifest =
        Manifest.of(
            id, began, metadata.directory(), position.git(), metadata.edited(), null, contents);
    long bytes = checkpoints.put(manifest) + packer.takeStoredBytes();
    copy.write(metadata.savedAs(manifest, conversation));
    List<Entry> unsaved =
        UnsavedPaths.in(area -> areas.getOrDefault(area, List.of()), metadata.isOurs());
    if (!UnsavedPaths.in(this::lastIn, true).stream()
        .map(Entry::path)
        .collect(Collectors.toSet())
        .containsAll(unsaved.stream().map(Entry::path).toList())) {
      events.accept(
          Notice.warning("The checkpoint holds all but " + UnsavedPaths.describe(unsaved)));
    }
    last = areas;
    lastManifest = manifest;
    turnStart = found.work();
    return new CheckpointSaved(id, bytes);
  }

  /** Whether deleting the copy would lose more than ignored files, and what publishing has sent. */
  boolean hasUnsavedWork(LocalCopy.Metadata metadata, Git git, Path temporary) {
    WorkspaceScanner.Listing found = scan(metadata, git, temporary, maxBytes);
    packer.flush();
    if (lastManifest == null
        || !isSame(lastIn(Area.WORK), found.work())
        || !UnsavedPaths.in(this::lastIn, true).isEmpty()) {
      return true;
    }
    List<Entry> saved = thatNameWork(lastIn(Area.GIT));
    List<Entry> present = thatNameWork(found.git());
    if (isSame(saved, present)) {
      return false;
    }
    if (lastManifest.git() == null
        || !isSame(ofOtherRepositories(saved), ofOtherRepositories(present))) {
      return true;
    }
    // A worktree's branches are also in the user's repository, unless it has one of its own.
    String tips = LinkedWorktree.of(copy, metadata, git).isPresent() ? "HEAD" : "--all";
    return Repository.at(git.directory())
        .ask(
            git,
            "rev-list",
            "-1",
            "--ignore-missing",
            tips,
            "--not",
            "--remotes",
            requireNonNullElse(lastManifest.git().head(), "--remotes"),
            "--")
        .filter(String::isEmpty)
        .isEmpty();
  }

  /** Whether it should go on from this copy's last checkpoint, or be opened anew. */
  boolean follows(LocalCopy.Metadata metadata) {
    Manifest saved = metadata.saved();
    if (!FileStat.ifPresent(copy.baseFilesList()).equals(baseFiles)) {
      return false;
    }
    return lastManifest == null
        ? saved == null || saved.contents() == null
        : saved != null
            && saved.id().equals(lastManifest.id())
            && !packer.flush().isWornOut(bytesIn(last));
  }

  /** How many paths it keeps in memory. */
  int size() {
    return state.size() + (scanner == null ? 0 : scanner.size());
  }

  void dropUnflushed() {
    packer.close();
  }

  /** Where the repository is, and how its current base differs from its first. */
  private record Position(
      Manifest.@Nullable Git git, @Nullable String currentBase, List<Entry> currentBaseFiles) {}

  private Position positionOf(
      LocalCopy.Metadata metadata, Git git, Path temporary, WorkspaceScanner.Listing found) {
    if (metadata.start() == null || baseVersions == null) {
      return new Position(null, null, List.of());
    }
    String before =
        lastManifest == null ? null : requireNonNull(lastManifest.contents()).currentBase();
    if (lastManifest != null && metadata.isOurs() && isSame(lastIn(Area.GIT), found.git())) {
      return new Position(lastManifest.git(), before, lastIn(Area.CURRENT_BASE));
    }
    String first = metadata.base();
    Manifest.Git now = new Manifest.Git(first, git.commitOf("HEAD").orElse(null), null);
    String current =
        Repository.attempt(() -> Optional.ofNullable(CurrentBase.of(git, copy, metadata)))
            .flatMap(commit -> commit)
            .orElse(first);
    if (first == null || current == null || current.equals(first)) {
      return new Position(now, first, List.of());
    }
    return (current.equals(before)
            ? Optional.of(lastIn(Area.CURRENT_BASE))
            : baseVersions.changesIn(current, first, git, temporary))
        .map(files -> new Position(now, current, files))
        .orElse(new Position(now, first, List.of()));
  }

  /** Git is asked again only once a git directory has changed. */
  private boolean hasAutoCrlf(Git git, WorkspaceScanner.Listing found) {
    if (lastManifest != null && isSame(lastIn(Area.GIT), found.git())) {
      return requireNonNull(lastManifest.contents()).autoCrlf();
    }
    return scanner != null
        && Repository.attempt(() -> git.ask("config", "core.autocrlf"))
            .flatMap(value -> value)
            .filter(value -> value.matches("(?i)true|yes|on|1|input"))
            .isPresent();
  }

  private WorkspaceScanner.Listing scan(
      LocalCopy.Metadata metadata, Git git, Path temporary, long room) {
    return scanner == null
        ? WorkspaceScanner.Listing.EMPTY
        : scanner.scan(metadata, git, temporary, packer, room);
  }

  private List<Entry> copyAll(List<FileNode> nodes, Git git, Path root, long room) {
    List<Entry> entries = new ArrayList<>();
    new FileCopier(packer, git, new GitPointers(root, Map.of()), null)
        .copy(nodes, room, (node, entry) -> entries.add(entry));
    return entries;
  }

  private List<Entry> lastIn(Area area) {
    return last.getOrDefault(area, List.of());
  }

  private static List<FileNode> nodesAt(Path root, List<String> paths) {
    List<FileNode> nodes =
        paths.stream().map(path -> new FileNode(path, root.resolve(path))).toList();
    nodes.forEach(node -> node.refresh(1, 0));
    return nodes.stream().filter(FileNode::exists).toList();
  }

  /** Unlinking a worktree makes directories, and publishing leaves objects that nothing names. */
  private static List<Entry> thatNameWork(List<Entry> inGit) {
    return inGit.stream()
        .filter(entry -> entry.kind() != Entry.Kind.DIRECTORY)
        .filter(entry -> !entry.path().matches("\\.git/(lfs/)?objects/.*"))
        .toList();
  }

  private static List<Entry> ofOtherRepositories(List<Entry> entries) {
    return entries.stream()
        .filter(
            entry -> !entry.path().startsWith(".git/") || entry.path().startsWith(".git/modules/"))
        .toList();
  }

  private static boolean isSame(List<Entry> one, List<Entry> other) {
    return one.size() == other.size()
        && IntStream.range(0, one.size()).allMatch(i -> one.get(i).holdsSameAs(other.get(i)));
  }

  private static long bytesIn(Map<Area, List<Entry>> areas) {
    return areas.entrySet().stream()
        .filter(area -> area.getKey() != Area.TURN_START)
        .flatMap(area -> area.getValue().stream())
        .filter(entry -> entry.content() != null)
        .mapToLong(Entry::bytes)
        .sum();
  }
}
