package dev.drover.platform.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.MappingIterator;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.Resources;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumMap;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Reads one checkpoint, of either format. Each pack is fetched when it is first needed. */
public final class Checkpoint implements AutoCloseable {
  /**
   * A path that is not the same on two sides. On each it is a file, a link or unsaved, or else
   * absent.
   */
  public record Difference(String path, @Nullable Entry before, @Nullable Entry after) {}

  final SessionId session;
  private final Manifest manifest;
  private final Function<String, ObjectStore.Fetched> fetch;
  private final Map<String, ZipFile> packs = new HashMap<>();
  private final Map<Area, Map<String, Entry>> areas = new EnumMap<>(Area.class);
  private final Resources resources = new Resources();

  Checkpoint(SessionId session, Manifest manifest, Function<String, ObjectStore.Fetched> fetch) {
    this.session = session;
    this.manifest = manifest;
    this.fetch = fetch;
  }

  public Manifest manifest() {
    return manifest;
  }

  /** A directory comes before what it holds. */
  public List<Entry> entries(Area area) {
    return List.copyOf(byPath(area).values());
  }

  public Optional<Entry> entry(Area area, String path) {
    return Optional.ofNullable(byPath(area).get(path));
  }

  /** Whether the agent's home has files of the conversation with this id. */
  public boolean hasFilesOfConversation(String id) {
    Manifest.Rename rename = manifest.rename();
    String stored = rename != null && rename.to().equals(id) ? rename.from() : id;
    return entries(Area.HOME).stream()
        .anyMatch(entry -> entry.kind() == Entry.Kind.FILE && entry.path().contains(stored));
  }

  /** Throws for format 1, which lacks too much of a repository. */
  public void checkCanRewind() {
    if (manifest.contents() == null) {
      throw ErrorCode.NO_CHECKPOINT.exception(
          "Checkpoint %s has the format of an earlier release, which a rewind cannot use. Fork the session at the turn that you want."
              .formatted(manifest.id()));
    }
  }

  /** False of format 1, and of a user's directory that is in no repository. */
  public boolean isComparable() {
    return manifest.contents() != null && manifest.contents().listings().containsKey(Area.WORK);
  }

  /**
   * Compares two of {@code BASE}, {@code CURRENT_BASE}, {@code TURN_START} and {@code WORK}, byte
   * for byte. The paths are in order.
   */
  public List<Difference> differences(Area from, Area to) {
    return Stream.of(from, to)
        .filter(side -> side != Area.BASE)
        .flatMap(side -> byPath(side).keySet().stream())
        .distinct()
        .sorted()
        .map(path -> new Difference(path, fileAt(from, path), fileAt(to, path)))
        .filter(
            pair ->
                (pair.before() == null || pair.after() == null)
                    ? !Objects.equals(pair.before(), pair.after())
                    : !pair.before().holdsSameAs(pair.after()))
        .toList();
  }

  /**
   * From now on, {@code TURN_START} is the work of that checkpoint, an earlier one of the same
   * session.
   */
  public void startTurnAt(Checkpoint earlier) {
    areas.put(Area.TURN_START, earlier.byPath(Area.WORK));
    earlier.byPath(Area.BASE).forEach(byPath(Area.BASE)::putIfAbsent);
  }

  /** The side's {@code .gitattributes} files, and each {@code .gitignore} that its base lacks. */
  public List<Entry> rules(Area side) {
    return Stream.of(side, Area.BASE)
        .flatMap(area -> byPath(area).keySet().stream())
        .filter(
            path ->
                ("/" + path).endsWith("/.gitattributes") || ("/" + path).endsWith("/.gitignore"))
        .distinct()
        .flatMap(path -> Stream.ofNullable(fileAt(side, path)))
        .filter(entry -> entry.kind() == Entry.Kind.FILE)
        .toList();
  }

  public InputStream read(Entry entry) {
    return read(requireNonNull(entry.content()));
  }

  /** The file must not exist. */
  public void write(Entry entry, Path file, UnaryOperator<InputStream> filter) {
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
      filter.apply(read(entry)).transferTo(out);
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  @Override
  public void close() {
    resources.close();
  }

  /** Of format 2: those of the listings and of their entries, and those that only list others. */
  void forEachChunk(Consumer<String> visitor) {
    Map<Area, Content> listings = requireNonNull(manifest.contents()).listings();
    Stream.concat(
            listings.values().stream(),
            listings.keySet().stream()
                .flatMap(area -> entries(area).stream())
                .flatMap(entry -> Stream.ofNullable(entry.content())))
        .forEach(content -> chunksOf(content, visitor).forEach(visitor));
  }

  Set<String> packNames() {
    Set<String> names = new HashSet<>();
    if (manifest.contents() == null) {
      manifest.chunks().values().forEach(pack -> names.add(pack.toString()));
    } else {
      forEachChunk(chunk -> names.add(Content.packOf(chunk)));
    }
    return names;
  }

  /** The chunks of the bytes themselves. {@code index} hears of those that only list others. */
  List<String> chunksOf(Content content, Consumer<String> index) {
    List<String> chunks = content.chunks();
    for (int depth = content.depth(); depth > 0; depth--) {
      chunks.forEach(index);
      chunks =
          chunks.stream()
              .map(chunk -> new String(readChunk(chunk), UTF_8))
              .collect(Collectors.joining())
              .lines()
              .toList();
    }
    return chunks;
  }

  byte[] readChunk(String chunk) {
    try {
      ZipFile pack = open(Content.packOf(chunk));
      ZipEntry entry = pack.getEntry(Content.hashOf(chunk));
      byte[] bytes = entry == null ? new byte[0] : pack.getInputStream(entry).readAllBytes();
      if (!Content.hashOf(bytes).equals(Content.hashOf(chunk))) {
        throw Checkpoints.damaged(manifest.id());
      }
      return bytes;
    } catch (IOException e) {
      throw Checkpoints.damaged(manifest.id());
    }
  }

  /** A side lists only what differs from the base. */
  private @Nullable Entry fileAt(Area side, String path) {
    Entry entry = byPath(side).get(path);
    if (entry == null || entry.kind() == Entry.Kind.LFS) {
      entry = byPath(Area.BASE).get(path);
    }
    return entry == null
            || entry.kind() == Entry.Kind.ABSENT
            || entry.kind() == Entry.Kind.DIRECTORY
        ? null
        : entry;
  }

  private Map<String, Entry> byPath(Area area) {
    return areas.computeIfAbsent(
        area,
        missing -> {
          Map<String, Entry> entries = new LinkedHashMap<>();
          (manifest.contents() == null
                  ? manifest.entriesOfFormat1(area)
                  : readListing(manifest.contents().listings().get(area)))
              .forEach(entry -> entries.put(entry.path(), entry));
          return entries;
        });
  }

  private List<Entry> readListing(@Nullable Content listing) {
    if (listing == null) {
      return List.of();
    }
    try (MappingIterator<Entry> lines =
        Json.mapper().readerFor(Entry.class).readValues(read(listing))) {
      return lines.readAll();
    } catch (IOException e) {
      throw Checkpoints.damaged(manifest.id());
    }
  }

  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  private InputStream read(Content content) {
    Iterator<String> chunks = chunksOf(content, index -> {}).iterator();
    return new SequenceInputStream(
        new Enumeration<>() {
          @Override
          public boolean hasMoreElements() {
            return chunks.hasNext();
          }

          @Override
          public InputStream nextElement() {
            return new ByteArrayInputStream(readChunk(chunks.next()));
          }
        });
  }

  private ZipFile open(String name) throws IOException {
    ZipFile pack = packs.get(name);
    if (pack == null) {
      pack = resources.add(new ZipFile(resources.add(fetch.apply(name)).file().toFile()));
      packs.put(name, pack);
    }
    return pack;
  }
}
