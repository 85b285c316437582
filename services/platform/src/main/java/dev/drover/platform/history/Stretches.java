package dev.drover.platform.history;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The stretches in a blob store. They lie in their session's folder, and so are erased with it, and
 * there under the store's id, so that a store which has lost its id never sweeps them as unnamed.
 */
public record Stretches(ObjectStore store, String storeId) {
  private static final String FOLDER = "history/";
  private static final Pattern FILE = Pattern.compile("(\\d{1,18})-[0-9a-f]{64}\\.zst");

  public void put(SessionId session, StretchName name, Stretch.Encoded stretch) {
    store.put(keyOf(session, name), stretch.bytes());
  }

  /** Throws a {@link DroverException} if it is not there, or is damaged. */
  public Stretch read(SessionId session, StretchName name) {
    String key = keyOf(session, name);
    byte[] bytes =
        store
            .read(key)
            .orElseThrow(
                () ->
                    // A directory that is not mounted lacks everything.
                    BlobStoreId.readFrom(store).isPresent()
                        ? unreadable(session, name, "lacks " + key)
                        : BlobStoreId.missingFrom(store));
    try {
      return Stretch.decode(bytes, name.hash());
    } catch (IllegalArgumentException | MalformedJsonException e) {
      throw unreadable(session, name, "has a damaged " + key);
    }
  }

  /** The session's objects, by the id of the store that they were sealed for. */
  public static Map<String, List<ObjectStore.Listed>> list(ObjectStore store, SessionId session) {
    String folder = Blobs.folderOf(session) + FOLDER;
    Map<String, List<ObjectStore.Listed>> objects = new HashMap<>();
    store.list(
        folder,
        object -> {
          int slash = object.key().indexOf('/', folder.length());
          if (slash >= 0) {
            objects
                .computeIfAbsent(
                    object.key().substring(folder.length(), slash), id -> new ArrayList<>())
                .add(object);
          }
        });
    return objects;
  }

  /**
   * Deletes those of the session's objects that nothing names. One that reaches past the cut stays,
   * as it may be named next.
   *
   * @param named all that are kept, as of that cut or a later one
   */
  public void sweep(
      SessionId session,
      List<ObjectStore.Listed> objects,
      List<StretchName> named,
      long cut,
      Instant writtenBefore) {
    Set<String> kept = named.stream().map(name -> keyOf(session, name)).collect(Collectors.toSet());
    String folder = folderOf(session);
    for (ObjectStore.Listed object : objects) {
      Matcher file = FILE.matcher(object.key().substring(folder.length()));
      boolean isPending = file.matches() && Long.parseLong(file.group(1)) >= cut;
      if (!kept.contains(object.key()) && !isPending && object.modified().isBefore(writtenBefore)) {
        store.delete(object.key());
      }
    }
  }

  /**
   * Deletes the old objects that were sealed for another store, whose names nobody here reads.
   * Returns whether none of another store are left.
   *
   * @param objects as {@link #list} gives them
   * @param ownId absent if this store has none yet
   */
  public static boolean expireOthers(
      ObjectStore store,
      Map<String, List<ObjectStore.Listed>> objects,
      @Nullable String ownId,
      Instant writtenBefore) {
    List<ObjectStore.Listed> others =
        objects.entrySet().stream()
            .filter(each -> !each.getKey().equals(ownId))
            .flatMap(each -> each.getValue().stream())
            .toList();
    List<ObjectStore.Listed> old =
        others.stream().filter(object -> object.modified().isBefore(writtenBefore)).toList();
    old.forEach(object -> store.delete(object.key()));
    return old.size() == others.size();
  }

  /** For events that no name covers. */
  public static DroverException gap(SessionId session, long after, long upTo) {
    return ErrorCode.HISTORY_MISSING.exception(
        "The history topic names no stretch for the events of %s after %d and up to %d. Restore the topic from a backup, or read on from the cursor %d."
            .formatted(session, after, upTo, upTo));
  }

  private static DroverException unreadable(SessionId session, StretchName name, String why) {
    return ErrorCode.HISTORY_MISSING.exception(
        "The events of %s from %d to %d cannot be read: the blob store %s. Restore it from a backup, or read on from the cursor %d."
            .formatted(session, name.first(), name.last(), why, name.upTo()));
  }

  private String keyOf(SessionId session, StretchName name) {
    return folderOf(session) + name.last() + "-" + name.hash() + ".zst";
  }

  private String folderOf(SessionId session) {
    return Blobs.folderOf(session) + FOLDER + storeId + "/";
  }
}
