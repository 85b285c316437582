package dev.drover.worker.workspace.publish;

import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The commits that one session has put on branches, which are all that it may replace. They are
 * kept in the blob store: a checkpoint may be older than a publication, and a stopped session's log
 * records none. A fork begins with no such commits.
 */
final class PublishedCommits {
  private static final int FORMAT = 1;
  private static final int MAX_ENTRIES = 1000;

  /**
   * One publication.
   *
   * @param head the workspace's HEAD at that time
   * @param foreign the tips that others had given the branch, and that {@code commit} builds on
   */
  record Entry(String branch, String commit, @Nullable String head, List<String> foreign) {}

  /** The content of {@code published.json}. */
  private record Stored(int v, List<Entry> entries) {}

  private final ObjectStore store;
  private final String key;

  PublishedCommits(ObjectStore store, SessionId session) {
    this.store = store;
    this.key = Blobs.folderOf(session) + "published.json";
  }

  /** Oldest first. */
  List<Entry> on(String branch) {
    return all().stream().filter(entry -> entry.branch().equals(branch)).toList();
  }

  Optional<Entry> latest() {
    return all().stream().reduce((earlier, later) -> later);
  }

  /** Call it before the branch moves, so that a crash leaves no commit that looks foreign. */
  void add(Entry entry) {
    List<Entry> entries = new ArrayList<>(all());
    entries.remove(entry);
    entries.add(entry);
    int oldest = Math.max(0, entries.size() - MAX_ENTRIES);
    store.put(key, Json.bytes(new Stored(FORMAT, entries.subList(oldest, entries.size()))));
  }

  private List<Entry> all() {
    return store.fetch(key).map(PublishedCommits::read).orElse(List.of());
  }

  private static List<Entry> read(ObjectStore.Fetched fetched) {
    try (fetched) {
      return Json.read(Disk.read(fetched.file()), Stored.class).entries();
    }
  }
}
