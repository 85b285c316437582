package dev.drover.platform.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.CheckpointId;
import dev.drover.platform.disk.Disk;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes the one pack of a checkpoint of format 1: the chunks that the checkpoint before lacks. */
public final class Format1Packer implements AutoCloseable {
  /** A file that only grows, such as a conversation, costs at most this much again. */
  private static final int CHUNK_BYTES = 256 * 1024;

  private static final int MAX_PACKS = 32;
  private static final byte[] NEXT_FILE = "diff --git ".getBytes(UTF_8);

  private final CheckpointId id;
  private final Path draft;
  private final Map<String, CheckpointId> earlier;
  private final Map<String, CheckpointId> used = new HashMap<>();
  private long packed;
  private @Nullable PackWriter pack;

  /** It starts afresh once a restore would fetch many packs, or mostly unused bytes. */
  public Format1Packer(CheckpointId id, @Nullable Manifest before, Path draft) {
    this.id = id;
    this.draft = draft;
    if (before != null
        && before.chunks().values().stream().distinct().count() < MAX_PACKS
        && before.packed()
            <= 2 * before.items().stream().mapToLong(Manifest.Item::bytes).sum() + CHUNK_BYTES) {
      earlier = before.chunks();
      packed = before.packed();
    } else {
      earlier = Map.of();
    }
  }

  /** Takes an unchanged item over without reading it. False if it must be packed again. */
  public boolean reuse(Manifest.Item item) {
    boolean known = earlier.keySet().containsAll(item.chunks());
    if (known) {
      item.chunks().forEach(hash -> used.putIfAbsent(hash, earlier.get(hash)));
    }
    return known;
  }

  /**
   * Reads no more than the item's size, however the file grows meanwhile. The filter must keep the
   * length.
   */
  public Manifest.Item add(Manifest.Item item, Path file, UnaryOperator<InputStream> filter)
      throws IOException {
    try (InputStream in =
        new BufferedInputStream(filter.apply(Files.newInputStream(file, NOFOLLOW_LINKS)))) {
      return add(item, in);
    }
  }

  /** The same from a stream, which for a patch must support marks. */
  public Manifest.Item add(Manifest.Item item, InputStream in) throws IOException {
    boolean isPatch = item.area() == Manifest.Area.GIT && item.path().equals(Manifest.PATCH);
    List<String> hashes = new ArrayList<>();
    long bytes = 0;
    while (bytes < item.bytes()) {
      byte[] chunk =
          isPatch
              ? nextOfPatch(in)
              : in.readNBytes((int) Math.min(CHUNK_BYTES, item.bytes() - bytes));
      if (chunk.length == 0) {
        break;
      }
      hashes.add(keep(chunk));
      bytes += chunk.length;
    }
    return item.withContent(hashes, bytes);
  }

  /** For the manifest. */
  public Map<String, CheckpointId> chunks() {
    return Map.copyOf(used);
  }

  /** For the manifest. */
  public long packed() {
    return packed;
  }

  @Override
  public void close() {
    try {
      finish();
    } finally {
      Disk.delete(draft);
    }
  }

  /** The pack, if anything was new. */
  Optional<Path> finish() {
    if (pack == null) {
      return Optional.empty();
    }
    try {
      pack.close();
      return Optional.of(draft);
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    }
  }

  private String keep(byte[] chunk) throws IOException {
    String hash = Content.hashOf(chunk);
    if (used.putIfAbsent(hash, earlier.getOrDefault(hash, id)) == null
        && !earlier.containsKey(hash)) {
      if (pack == null) {
        pack = new PackWriter(draft);
      }
      pack.add(hash, chunk);
      packed += chunk.length;
    }
    return hash;
  }

  /** Each file of a patch starts a chunk, so that a change to one does not shift the others. */
  private static byte[] nextOfPatch(InputStream in) throws IOException {
    ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    while (chunk.size() < CHUNK_BYTES) {
      int next = in.read();
      if (next < 0) {
        break;
      }
      chunk.write(next);
      if (next == '\n' && comesNext(NEXT_FILE, in)) {
        break;
      }
    }
    return chunk.toByteArray();
  }

  private static boolean comesNext(byte[] wanted, InputStream in) throws IOException {
    in.mark(wanted.length);
    boolean found = Arrays.equals(in.readNBytes(wanted.length), wanted);
    in.reset();
    return found;
  }
}
