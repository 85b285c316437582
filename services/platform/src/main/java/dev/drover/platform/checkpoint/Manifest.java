package dev.drover.platform.checkpoint;

import dev.drover.model.CheckpointId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one checkpoint holds. Format 1 lists it in {@code items}, {@code deleted}, {@code chunks}
 * and {@code packed}. Format 2 leaves those empty, and has {@code contents}.
 *
 * @param directory where the workspace was, as some agents name their files after it
 * @param git the repository's state, if the workspace is in one
 * @param deleted files of the repository's HEAD that the workspace lacks
 * @param chunks for each chunk's SHA-256, the checkpoint whose pack has it
 * @param packed how many bytes of chunks those packs hold, used or not
 * @param edited the seq of the last edit by a person that it holds
 * @param rename of a fork's first checkpoint
 */
public record Manifest(
    int v,
    CheckpointId id,
    Instant time,
    String directory,
    @Nullable Git git,
    List<Item> items,
    List<String> deleted,
    Map<String, CheckpointId> chunks,
    long packed,
    long edited,
    @Nullable Rename rename,
    @Nullable Contents contents) {
  public static final int FORMAT = 2;

  /** The item that holds the commits since the base, as a git bundle. */
  public static final String BUNDLE = "commits.bundle";

  /** The item that holds all changes since the base, so that no worker is needed to show them. */
  public static final String PATCH = "changes.patch";

  /** The item of a fork's first checkpoint that holds its changes, if no files do. */
  public static final String START = "start.patch";

  /**
   * A conversation's id as the files have it, and as a restore writes it, so that the original's
   * are left alone.
   */
  public record Rename(String from, String to) {}

  /** Where the session began, and where it is. A commit is absent while the repository has none. */
  public record Git(@Nullable String base, @Nullable String head, @Nullable String branch) {}

  /** A tree of files. Those of the workspace list only what differs from the base. */
  public enum Area {
    /** The workspace. */
    WORK,
    /** The agent's home directory. */
    HOME,
    /** The directory that Drover gives an agent for its own files. */
    STATE,
    /**
     * In format 2, the workspace's git directories. In format 1, {@link #BUNDLE}, {@link #PATCH}
     * and {@link #START}.
     */
    GIT,
    /** The workspace as the turn found it. */
    TURN_START,
    /** The base's own version of each path that another area lists. */
    BASE,
    /** The commit at which the work now branches from its target. */
    CURRENT_BASE
  }

  /**
   * A file, a directory or a link, in format 1.
   *
   * @param mode as {@code ls} writes it, such as {@code -rwxr-xr-x}
   * @param target of a link
   */
  public record Item(
      Area area,
      String path,
      String mode,
      long bytes,
      long modified,
      List<String> chunks,
      @Nullable String target) {
    public boolean isDirectory() {
      return mode.startsWith("d");
    }

    public Item withContent(List<String> hashes, long size) {
      return new Item(area, path, mode, size, modified, hashes, target);
    }

    /** Without its time, which says nothing of its content. */
    public Item timeless() {
      return new Item(area, path, mode, bytes, 0, chunks, target);
    }
  }

  public List<Item> in(Area area) {
    return items.stream().filter(item -> item.area() == area).toList();
  }

  public Optional<Item> gitItem(String name) {
    return in(Area.GIT).stream().filter(item -> item.path().equals(name)).findFirst();
  }

  /** Whether the two would restore the same, in these areas. */
  public boolean holdsSameAs(Manifest other, Area... areas) {
    return Objects.equals(git, other.git)
        && deleted.equals(other.deleted)
        && Stream.of(areas).allMatch(area -> contentOf(area).equals(other.contentOf(area)));
  }

  private List<Item> contentOf(Area area) {
    return in(area).stream().map(Item::timeless).toList();
  }

  /** A manifest of format 2. */
  public static Manifest of(
      CheckpointId id,
      Instant time,
      String directory,
      @Nullable Git git,
      long edited,
      @Nullable Rename rename,
      Contents contents) {
    return new Manifest(
        FORMAT, id, time, directory, git, List.of(), List.of(), Map.of(), 0, edited, rename,
        contents);
  }

  List<Entry> entriesOfFormat1(Area area) {
    return Stream.concat(
            deleted.stream().filter(path -> area == Area.WORK).map(Entry::absent),
            in(area).stream().map(this::entryOf))
        .toList();
  }

  private Entry entryOf(Item item) {
    if (item.target() != null) {
      return Entry.link(item.path(), item.target());
    }
    return new Entry(
        item.path(),
        item.isDirectory() ? Entry.Kind.DIRECTORY : Entry.Kind.FILE,
        Integer.parseInt(item.mode().substring(1).replaceAll("[rwx]", "1").replace('-', '0'), 2),
        item.bytes(),
        item.modified(),
        new Content(
            item.chunks().stream().map(hash -> chunks.getOrDefault(hash, id) + "/" + hash).toList(),
            0),
        null);
  }
}
