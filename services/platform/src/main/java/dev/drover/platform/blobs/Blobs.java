package dev.drover.platform.blobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Preview;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.kafka.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Immutable bytes that events refer to, named by their SHA-256. Each belongs to one session and is
 * erased with it. An upload belongs to none, and is kept only until a prompt can have claimed it.
 * The result of a read, which no event names, has a shorter {@link Lifetime}.
 */
public final class Blobs {
  /** Where each session has a folder. */
  public static final String SESSIONS = "sessions/";

  static final String UPLOADS = "uploads/";
  static final Duration UNCLAIMED = Duration.ofDays(1);
  private static final Pattern ID = Pattern.compile("b_([0-9a-f]{64})(?:_([\\w-]{1,64}))?");

  private final ObjectStore store;
  private final DiskReserve reserve;
  private final Lifetime lifetime;

  /** Keeps no disk free. */
  public Blobs(ObjectStore store) {
    this(store, 0);
  }

  public Blobs(ObjectStore store, long reserveBytes) {
    this(
        store,
        new DiskReserve(
            reserveBytes,
            () -> requireNonNull(store.newDraft().getParent()).toFile().getUsableSpace()),
        Lifetime.LASTING);
  }

  private Blobs(ObjectStore store, DiskReserve reserve, Lifetime lifetime) {
    this.store = store;
    this.reserve = reserve;
    this.lifetime = lifetime;
  }

  /** The same store, in which {@link #put} and {@link #adopt} make blobs of that lifetime. */
  public Blobs keeping(Lifetime other) {
    return new Blobs(store, reserve, other);
  }

  /**
   * Of the disk that holds the drafts. Ask it before writing a file that a client has asked for.
   */
  public DiskReserve reserve() {
    return reserve;
  }

  public ObjectStore store() {
    return store;
  }

  public static boolean isId(String id) {
    return ID.matcher(id).matches();
  }

  /** The prefix of all that is stored for a session. */
  public static String folderOf(SessionId session) {
    return SESSIONS + session + "/";
  }

  /** The session in whose folder a key under {@link #SESSIONS} is. */
  public static Optional<SessionId> ownerOf(String key) {
    return Optional.of(key.split("/", -1)[1]).filter(Ids::isWellFormed).map(SessionId::new);
  }

  /** The session that a blob belongs to, unless it is an upload. */
  public static Optional<SessionId> ownerOfBlob(String id) {
    return Optional.of(ID.matcher(id))
        .filter(Matcher::matches)
        .map(parts -> parts.group(2))
        .map(SessionId::new);
  }

  /** What {@link #put} will return for these bytes, as a lasting blob. */
  public static Blob describe(@Nullable SessionId owner, byte[] bytes, String contentType) {
    return describe(owner, bytes, contentType, Lifetime.LASTING);
  }

  private static Blob describe(
      @Nullable SessionId owner, byte[] bytes, String contentType, Lifetime lifetime) {
    return new Blob(
        idOf(lifetime.nameFor(Ids.sha256().digest(bytes)), owner), bytes.length, contentType, null);
  }

  /** With no owner, it is an upload. */
  public Blob put(@Nullable SessionId owner, byte[] bytes, String contentType) {
    Blob blob = describe(owner, bytes, contentType, lifetime);
    store.put(keyOf(blob.blob()).orElseThrow(), bytes);
    return blob;
  }

  /** Makes a blob of a {@link ObjectStore#newDraft draft}. With no owner, it is an upload. */
  public Blob adopt(@Nullable SessionId owner, Path draft, String contentType) {
    String id = idOf(lifetime.nameFor(sha256Of(draft)), owner);
    long bytes = draft.toFile().length();
    store.put(keyOf(id).orElseThrow(), draft);
    return new Blob(id, bytes, contentType, null);
  }

  /** Copies a blob to a session. The copy lasts, however short-lived the blob is. */
  public Blob claim(SessionId owner, Blob blob) {
    try (ObjectStore.Fetched fetched = fetchWhole(blob)) {
      String id =
          Lifetime.ofBlob(blob.blob()) == Lifetime.LASTING
              ? ID.matcher(blob.blob()).replaceFirst("b_$1_") + owner
              : idOf(Lifetime.LASTING.nameFor(sha256Of(fetched.file())), owner);
      reserve.checkRoomFor(blob.bytes());
      store.copy(fetched.file(), keyOf(id).orElseThrow());
      return new Blob(id, blob.bytes(), blob.contentType(), blob.name());
    }
  }

  public ObjectStore.Fetched fetch(String id) {
    return keyOf(id)
        .flatMap(store::fetch)
        .orElseThrow(
            () ->
                ErrorCode.BLOB_NOT_FOUND.exception(
                    "There is no such blob in %s. It has expired, or the gateways and workers do not share one blob store."
                        .formatted(store)));
  }

  public byte[] read(Blob blob) {
    try (ObjectStore.Fetched fetched = fetchWhole(blob)) {
      return Disk.read(fetched.file());
    }
  }

  /** The event's data, from its blob if it holds only a preview. */
  public Payload wholeData(Event event) {
    return event.full() == null
        ? event.data()
        : EventCodec.payload(event.type(), Json.read(read(event.full()), JsonNode.class));
  }

  /** The prompt with its whole text, if it holds only a preview. */
  public Prompt whole(Prompt prompt) {
    return prompt.full() == null
        ? prompt
        : prompt.withText(Prompt.textIn(Json.read(read(prompt.full()), JsonNode.class)));
  }

  /** Deletes the session's blobs that were last written before then. */
  public void expire(SessionId owner, Instant before) {
    deleteUnder(folderOf(owner) + "blobs/", before, Set.of());
  }

  /** Deletes the blob if it was made for one download. */
  public void release(String id) {
    if (Lifetime.ofBlob(id) == Lifetime.DOWNLOAD) {
      keyOf(id).ifPresent(store::delete);
    }
  }

  /** Deletes an object under {@link #SESSIONS} if it is a short-lived blob whose time is over. */
  public void expireShortLived(ObjectStore.Listed object, Instant now) {
    String[] path = object.key().split("/", -1);
    if (path.length == 4
        && path[2].equals("blobs")
        && Lifetime.ofName(path[3]).isOver(object.modified(), now)) {
      store.delete(object.key());
    }
  }

  /** Deletes all that is stored for the session, its checkpoints too. */
  public void erase(SessionId owner) {
    deleteUnder(folderOf(owner), Instant.MAX, Set.of());
  }

  /** Throws unless the store takes an object. One that a crash leaves expires as an upload does. */
  public void probe() {
    String key = UPLOADS + "probe-" + Ids.random();
    store.put(key, new byte[1]);
    store.delete(key);
  }

  /**
   * Deletes old uploads, and what a crash left half written. It keeps the uploads that are {@code
   * needed}, which are yet to be claimed.
   */
  public void expireUnclaimed(Instant now, Set<String> needed) {
    Set<String> kept = needed.stream().flatMap(id -> keyOf(id).stream()).collect(toSet());
    Stream.of(UPLOADS, DirectoryStore.DRAFTS)
        .forEach(prefix -> deleteUnder(prefix, now.minus(UNCLAIMED), kept));
  }

  /** The event as it fits in a record: whole, or as a preview whose whole data is a new blob. */
  public byte[] encodeToFit(Event event) {
    byte[] whole = EventCodec.encode(event);
    return fits(whole)
        ? whole
        : encodePreview(event, put(event.session(), Json.bytes(event.data()), "application/json"));
  }

  /** Whether an encoded event fits in a record, with room for an order to quote it. */
  public static boolean fits(byte[] encoded) {
    return encoded.length <= Topics.MAX_RECORD_BYTES - 100_000;
  }

  /** The event with a preview in place of its data. */
  public static byte[] encodePreview(Event event, @Nullable Blob whole) {
    return EventCodec.encode(event.withData(Preview.of(event.data(), 100_000), whole));
  }

  /** Limits are checked against the size that a reference claims, so that must be true. */
  private ObjectStore.Fetched fetchWhole(Blob blob) {
    ObjectStore.Fetched fetched = fetch(blob.blob());
    if (fetched.file().toFile().length() != blob.bytes()) {
      fetched.close();
      throw ErrorCode.INVALID_REQUEST.exception(
          "A blob is not of the size that its reference says. Pass on what the upload answered.");
    }
    return fetched;
  }

  private void deleteUnder(String prefix, Instant before, Set<String> kept) {
    store.list(
        prefix,
        object -> {
          if (object.modified().isBefore(before) && !kept.contains(object.key())) {
            store.delete(object.key());
          }
        });
  }

  private static byte[] sha256Of(Path file) {
    MessageDigest digest = Ids.sha256();
    try (InputStream in = Files.newInputStream(file)) {
      in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      return digest.digest();
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  private static String idOf(String name, @Nullable SessionId owner) {
    return "b_" + name + (owner == null ? "" : "_" + owner);
  }

  private static Optional<String> keyOf(String id) {
    return Optional.of(ID.matcher(id))
        .filter(Matcher::matches)
        .map(
            parts ->
                (parts.group(2) == null ? UPLOADS : SESSIONS + parts.group(2) + "/blobs/")
                    + parts.group(1));
  }
}
