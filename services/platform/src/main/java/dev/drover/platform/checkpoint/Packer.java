package dev.drover.platform.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.CheckpointId;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.checkpoint.Contents.Generation;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores the chunks of one generation of checkpoints, each once. After a failure it cannot be used
 * again, as it may know of chunks that never reached the store.
 */
public final class Packer implements AutoCloseable {
  /** Small enough that a reader of one file need not fetch the whole workspace. */
  static final int PACK_BYTES = 16 << 20;

  private static final int MAX_INLINE_CHUNKS = 4;
  private static final int ENTRIES_PER_PAGE = 64;

  private record Draft(String name, Path file, PackWriter pack, long bytesBefore) {}

  private final Checkpoints checkpoints;
  private final ObjectStore store;
  private final CheckpointId after;

  private final Map<String, String> chunksByHash = new HashMap<>();
  private Map<List<Entry>, String> pages = Map.of();
  private IdentityHashMap<List<Entry>, Listed> listed = new IdentityHashMap<>();
  private @Nullable Draft draft;
  private int packs;
  private long bytes;
  private long storedBytes;

  Packer(Checkpoints checkpoints, ObjectStore store, Generation generation) {
    this.checkpoints = checkpoints;
    this.store = store;
    this.after = generation.after();
    this.packs = generation.packs();
    this.bytes = generation.bytes();
  }

  /**
   * The entry with the stream as its content. No more than its size is read, as a file may grow.
   */
  public Entry add(Entry entry, InputStream in) throws IOException {
    List<String> chunks = new ArrayList<>();
    long read = Chunker.cut(in, entry.bytes(), chunk -> chunks.add(keep(chunk)));
    return new Entry(
        entry.path(),
        entry.kind(),
        entry.mode(),
        read,
        entry.modified(),
        contentOf(chunks, 0),
        entry.text());
  }

  /**
   * The entry of another generation, or of another session, with its content stored in this one.
   */
  public Entry copy(Entry entry, Checkpoint source) {
    return entry.content() == null
        ? entry
        : entry.withContent(
            contentOf(
                source.chunksOf(entry.content(), index -> {}).stream()
                    .map(source::readChunk)
                    .map(this::keep)
                    .toList(),
                0));
  }

  /**
   * Stores the listings in pages, which end at paths that their own names choose. So a changed
   * entry costs one page.
   */
  public Map<Area, Content> list(Map<Area, List<Entry>> areas) {
    Map<List<Entry>, String> used = new HashMap<>();
    IdentityHashMap<List<Entry>, Listed> now = new IdentityHashMap<>();
    Map<Area, Content> listings = new EnumMap<>(Area.class);
    areas.forEach(
        (area, entries) -> {
          // A turn mostly starts from the very list that the one before ended with.
          Listed known = listed.get(entries);
          if (known == null || !known.entries().equals(entries)) {
            known = new Listed(List.copyOf(entries), list(entries, used));
          }
          now.put(entries, known);
          listings.put(area, known.listing());
        });
    pages = used;
    listed = now;
    return listings;
  }

  /** Returns once all that was added is in the store. */
  public Generation flush() {
    if (draft != null) {
      try {
        draft.pack().close();
      } catch (IOException e) {
        throw Disk.failure("write", draft.file(), e);
      }
      storedBytes += draft.file().toFile().length();
      store.put(checkpoints.packKey(draft.name()), draft.file());
      packs++;
      draft = null;
    }
    return new Generation(after, packs, bytes);
  }

  /** How much has been written to the store since the last call. */
  public long takeStoredBytes() {
    long taken = storedBytes;
    storedBytes = 0;
    return taken;
  }

  /** Drops what has not been flushed. */
  @Override
  public void close() {
    Draft unfinished = draft;
    if (unfinished != null) {
      try (Resources leftovers = new Resources()) {
        leftovers.add(() -> Disk.delete(unfinished.file()));
        leftovers.add(unfinished.pack());
      }
    }
  }

  /** Notes a chunk that the generation has already. */
  void know(String chunk) {
    chunksByHash.put(Content.hashOf(chunk), chunk);
  }

  /** What a list held when it was stored, as its owner may change it. */
  private record Listed(List<Entry> entries, Content listing) {}

  private Content list(List<Entry> entries, Map<List<Entry>, String> used) {
    List<String> chunks = new ArrayList<>();
    for (int start = 0, end = 1; end <= entries.size(); end++) {
      if (end == entries.size() || endsPage(entries.get(end - 1))) {
        chunks.add(used.computeIfAbsent(List.copyOf(entries.subList(start, end)), this::keepPage));
        start = end;
      }
    }
    return contentOf(chunks, 0);
  }

  private static boolean endsPage(Entry entry) {
    // Names often differ only in a digit, so their hashes are mixed.
    int mixed = (entry.path().hashCode() * 0x9e3779b9) >>> 16;
    return mixed % ENTRIES_PER_PAGE == 0;
  }

  private String keepPage(List<Entry> page) {
    String known = pages.get(page);
    return known != null ? known : keep(linesOf(page.stream().map(Json::text)));
  }

  private Content contentOf(List<String> chunks, int depth) {
    if (chunks.size() <= MAX_INLINE_CHUNKS) {
      return new Content(List.copyOf(chunks), depth);
    }
    List<String> index = new ArrayList<>();
    try {
      Chunker.cut(
          new ByteArrayInputStream(linesOf(chunks.stream())),
          Long.MAX_VALUE,
          chunk -> index.add(keep(chunk)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return contentOf(index, depth + 1);
  }

  private static byte[] linesOf(Stream<String> lines) {
    return lines.collect(Collectors.joining("\n", "", "\n")).getBytes(UTF_8);
  }

  private String keep(byte[] chunk) {
    return chunksByHash.computeIfAbsent(Content.hashOf(chunk), hash -> write(hash, chunk));
  }

  private String write(String hash, byte[] chunk) {
    if (draft != null && bytes - draft.bytesBefore() >= PACK_BYTES) {
      flush();
    }
    Path file = draft == null ? store.newDraft() : draft.file();
    try {
      if (draft == null) {
        draft = new Draft(after + "." + Ids.random(), file, new PackWriter(file), bytes);
      }
      draft.pack().add(hash, chunk);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
    bytes += chunk.length;
    return draft.name() + "/" + hash;
  }
}
