package dev.drover.platform.history;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.blobs.BlobStoreId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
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

  /**
   * Deletes the session's objects that nothing names. One that reaches past the cut stays, as it
   * may be named next.
   *
   * @param named all that are kept, as of that cut or a later one
   */
  public void sweep(SessionId session, List<StretchName> named, long cut, Instant writtenBefore) {
    Set<String> kept = named.stream().map(name -> keyOf(session, name)).collect(Collectors.toSet());
    String folder = folderOf(session);
    store.list(
        folder,
        object -> {
          Matcher file = FILE.matcher(object.key().substring(folder.length()));
          boolean isPending = file.matches() && Long.parseLong(file.group(1)) >= cut;
          if (!kept.contains(object.key())
              && !isPending
              && object.modified().isBefore(writtenBefore)) {
            store.delete(object.key());
          }
        });
  }

  /**
   * Deletes the session's old stretches under any id but {@code own}, whose names nobody here
   * reads.
   *
   * @return the ids under which it has stretches left
   */
  public static Set<String> expireOthers(
      ObjectStore store, SessionId session, @Nullable String own, Instant writtenBefore) {
    String folder = Blobs.folderOf(session) + FOLDER;
    Set<String> ids = new HashSet<>();
    store.list(
        folder,
        object -> {
          int slash = object.key().indexOf('/', folder.length());
          if (slash < 0) {
            return;
          }
          String id = object.key().substring(folder.length(), slash);
          if (!id.equals(own) && object.modified().isBefore(writtenBefore)) {
            store.delete(object.key());
          } else {
            ids.add(id);
          }
        });
    return ids;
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
