package dev.drover.platform.checkpoint;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.bases.StoredBases;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.checkpoint.Manifest.Area;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** One session's checkpoints in the blob store. */
public final class Checkpoints {
  /** The types of the events for which {@link #namedBy} may give any. */
  public static final Set<String> NAMING_EVENTS =
      Set.of("session.created", "checkpoint.saved", "session.rewound");

  private static final Pattern NAME =
      Pattern.compile(".*/(\\d{1,9}-\\d{1,9})(\\.\\w+)?\\.(?:zip|json\\.gz)");

  /** A manifest, or a pack: of the checkpoint {@code id}, or of the generation after it. */
  private record Stored(String key, CheckpointId id, boolean ofGeneration) {
    boolean isManifest() {
      return !key.endsWith(".zip");
    }
  }

  private final ObjectStore store;
  private final SessionId session;
  private final String folder;

  public Checkpoints(ObjectStore store, SessionId session) {
    this.store = store;
    this.session = session;
    this.folder = Blobs.folderOf(session) + "checkpoints/";
  }

  /**
   * The checkpoint that an import makes of that blob. Imports of two archives may race for a
   * session, so each gets an id of its own, which also tells which of them has won.
   */
  public static CheckpointId firstOfImport(String archive) {
    return new CheckpointId(0, 1 + Math.floorMod(archive.hashCode(), 999_999));
  }

  /** The checkpoints that an event brings into its session's log, oldest first. */
  public static Stream<CheckpointId> namedBy(Payload data) {
    if (data instanceof SessionCreated created) {
      return Stream.ofNullable(created.settings().forkedFrom()).map(Lineage::checkpoint);
    }
    if (data instanceof SessionRewound rewound) {
      return Stream.of(rewound.before(), rewound.checkpoint());
    }
    return data instanceof CheckpointSaved saved ? Stream.of(saved.id()) : Stream.empty();
  }

  public Manifest manifest(CheckpointId id) {
    try (ObjectStore.Fetched fetched = fetch(id, manifestKey(id));
        InputStream in = new GZIPInputStream(Files.newInputStream(fetched.file()))) {
      Manifest manifest = Json.read(in.readAllBytes(), Manifest.class);
      if (manifest.v() > Manifest.FORMAT) {
        throw ErrorCode.UPGRADE_REQUIRED.exception(
            "Checkpoint " + id + " is from a later release of Drover. Upgrade this one.");
      }
      return manifest;
    } catch (IOException | MalformedJsonException e) {
      throw damaged(id);
    }
  }

  /**
   * Stores the pack first, so that a manifest never names what is missing. Returns the bytes
   * written.
   */
  public long save(Manifest manifest, Format1Packer packer) {
    long bytes =
        packer
            .finish()
            .map(
                pack -> {
                  long size = pack.toFile().length();
                  store.put(packKey(manifest.id().toString()), pack);
                  return size;
                })
            .orElse(0L);
    return bytes + put(manifest);
  }

  /**
   * Makes a checkpoint of another session this one's first, with its own copy of all that it needs.
   * That is numbered in epoch 0, below all that a worker will save.
   *
   * @param areas those to keep
   */
  public CheckpointId adopt(Checkpoint source, Set<Area> areas, Manifest.@Nullable Rename rename) {
    Manifest theirs = source.manifest();
    checkBase(source);
    new StoredBases(store).inherit(source.session, session);
    Contents contents = requireNonNull(theirs.contents());
    CheckpointId id = new CheckpointId(0, 1);
    try (Packer packer = newPacker(null)) {
      Map<Area, List<Entry>> copies = new EnumMap<>(Area.class);
      contents.listings().keySet().stream()
          .filter(areas::contains)
          .forEach(
              area ->
                  copies.put(
                      area,
                      source.entries(area).stream()
                          .map(entry -> packer.copy(entry, source))
                          .toList()));
      Map<Area, Content> listings = packer.list(copies);
      put(
          Manifest.of(
              id,
              theirs.time(),
              theirs.directory(),
              theirs.git(),
              0,
              rename,
              new Contents(
                  contents.base(),
                  contents.checkouts(),
                  contents.currentBase(),
                  contents.autoCrlf(),
                  listings,
                  packer.flush())));
    }
    return id;
  }

  /** The same in format 1, where it takes the packs that the manifest's items use. */
  public CheckpointId adoptFormat1(Checkpoints source, Manifest manifest) {

    Map<CheckpointId, CheckpointId> packs = new HashMap<>();
    Map<String, CheckpointId> chunks = new HashMap<>();
    manifest.items().stream()
        .flatMap(item -> item.chunks().stream())
        .forEach(
            hash -> {
              CheckpointId pack = manifest.chunks().getOrDefault(hash, manifest.id());
              packs.putIfAbsent(pack, new CheckpointId(0, packs.size() + 1));
              chunks.put(hash, requireNonNull(packs.get(pack)));
            });
    packs.forEach(
        (theirs, ours) -> {
          try (ObjectStore.Fetched pack =
              source.fetch(manifest.id(), source.packKey(theirs.toString()))) {
            store.copy(pack.file(), packKey(ours.toString()));
          }
        });
    CheckpointId id = new CheckpointId(0, Math.max(1, packs.size()));
    put(
        new Manifest(
            manifest.v(),
            id,
            manifest.time(),
            manifest.directory(),
            manifest.git(),
            manifest.items(),
            manifest.deleted(),
            chunks,
            manifest.packed(),
            0,
            manifest.rename(),
            null));
    return id;
  }

  public Checkpoint open(CheckpointId id) {
    return open(manifest(id));
  }

  public Checkpoint open(Manifest manifest) {
    return new Checkpoint(session, manifest, pack -> fetch(manifest.id(), packKey(pack)));
  }

  /**
   * Throws a {@link DroverException} unless the store has every object that a restore would need.
   */
  public void checkIsStored(CheckpointId id) {
    Set<String> keys = new HashSet<>();
    store.list(folder, object -> keys.add(object.key()));
    try (Checkpoint checkpoint = open(id)) {
      if (!checkpoint.packNames().stream().map(this::packKey).allMatch(keys::contains)) {
        throw missing(id);
      }
      checkBase(checkpoint);
    }
  }

  /** Begins a generation of packs. */
  public Packer newPacker(@Nullable CheckpointId last) {
    return new Packer(this, store, Contents.Generation.after(last));
  }

  /** Goes on with the generation of a checkpoint of format 2. */
  public Packer packerAfter(Checkpoint last) {
    Contents contents = requireNonNull(last.manifest().contents());
    Packer packer = new Packer(this, store, contents.generation());
    last.forEachChunk(packer::know);
    return packer;
  }

  /**
   * Deletes what is older than a checkpoint that the log has accepted, and is not part of it. That
   * is safe beside any writer: a later checkpoint uses only this one's packs, and newer ones.
   */
  public void collectGarbage(CheckpointId accepted) {
    List<Stored> older = new ArrayList<>();
    store.list(
        folder,
        object -> {
          Matcher name = NAME.matcher(object.key());
          if (name.matches() && CheckpointId.parse(name.group(1)).compareTo(accepted) < 0) {
            older.add(
                new Stored(object.key(), CheckpointId.parse(name.group(1)), name.group(2) != null));
          }
        });
    // A collection deletes manifests last, so with none left there is nothing to do.
    if (older.stream().anyMatch(Stored::isManifest)) {
      Manifest kept = manifest(accepted);
      Set<CheckpointId> packs = Set.copyOf(kept.chunks().values());
      CheckpointId generation =
          kept.contents() == null ? accepted : kept.contents().generation().after();
      older.stream()
          .filter(
              object ->
                  object.ofGeneration()
                      ? object.id().compareTo(generation) < 0
                      : object.isManifest() || !packs.contains(object.id()))
          .sorted(Comparator.comparing(Stored::isManifest))
          .forEach(object -> store.delete(object.key()));
    }
  }

  static DroverException damaged(CheckpointId id) {
    return ErrorCode.CHECKPOINT_DAMAGED.exception(
        "Checkpoint "
            + id
            + " is damaged. Restore the blob store from a backup, or start a new session.");
  }

  /** Call it once the packs that it names are stored. Returns the bytes written. */
  public long put(Manifest manifest) {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(Json.bytes(manifest));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    store.put(manifestKey(manifest.id()), zipped.toByteArray());
    return zipped.size();
  }

  private ObjectStore.Fetched fetch(CheckpointId id, String key) {
    return store.fetch(key).orElseThrow(() -> missing(id));
  }

  private void checkBase(Checkpoint checkpoint) {
    Optional.ofNullable(checkpoint.manifest().contents())
        .map(Contents::base)
        .map(Base::stored)
        .ifPresent(base -> new StoredBases(store).checkIsStored(checkpoint.session, base));
  }

  private DroverException missing(CheckpointId id) {
    return ErrorCode.CHECKPOINT_MISSING.exception(
        "Checkpoint %s is not in %s. Give all gateways and workers one shared blob store, or restore it from a backup. A worker that still has the session's files saves them anew with the first turn after its own restart."
            .formatted(id, store));
  }

  private String manifestKey(CheckpointId id) {
    return folder + id + ".json.gz";
  }

  String packKey(String name) {
    return folder + name + ".zip";
  }
}
