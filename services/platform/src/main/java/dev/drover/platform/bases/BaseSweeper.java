package dev.drover.platform.bases;

import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.ObjectStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Removes the files that no session claims, in two steps: one sweep retires a file, and a later one
 * deletes it if there is still no claim. That needs no lock. A session writes its claim and then
 * checks that its files are not retired; a sweep sees that a file is retired and then reads the
 * claims. So one of the two always sees the other.
 */
public final class BaseSweeper {
  private final ObjectStore store;
  private final Duration grace;

  /** {@code grace} is the least time between the two steps. */
  public BaseSweeper(ObjectStore store, Duration grace) {
    this.store = store;
    this.grace = grace;
  }

  public void sweep(Instant now) {
    Map<String, Instant> objects = new HashMap<>();
    store.list(BaseKeys.REPOSITORIES, object -> objects.put(object.key(), object.modified()));
    if (objects.isEmpty()) {
      return;
    }
    Set<String> claimed = claimedFiles();
    Set<String> indexesInUse =
        claimed.stream().map(BaseSweeper::indexBeside).collect(Collectors.toSet());
    objects.forEach(
        (key, modified) -> {
          if (key.endsWith(BaseKeys.RETIRED)) {
            String file = key.substring(0, key.length() - BaseKeys.RETIRED.length());
            if (!claimed.contains(file) && modified.plus(grace).isBefore(now)) {
              store.delete(file);
              store.delete(key);
            }
          } else if (key.equals(indexBeside(key))) {
            if (!indexesInUse.contains(key)) {
              store.delete(key);
            }
          } else if (!claimed.contains(key) && !objects.containsKey(key + BaseKeys.RETIRED)) {
            store.put(key + BaseKeys.RETIRED, new byte[0]);
          }
        });
  }

  /** Of all sessions in the store, as some may be another cluster's. Reads each base once. */
  private Set<String> claimedFiles() {
    Map<String, List<String>> claims = new HashMap<>();
    store.list(
        Blobs.SESSIONS,
        object ->
            BaseKeys.baseOf(object.key())
                .ifPresent(
                    base ->
                        claims.computeIfAbsent(base, id -> new ArrayList<>()).add(object.key())));
    Set<String> files = new HashSet<>();
    for (List<String> copies : claims.values()) {
      copies.stream()
          .flatMap(key -> Claim.read(store, key).stream())
          .findFirst()
          .ifPresent(claim -> claim.files().forEach(entry -> files.add(entry.key())));
    }
    return files;
  }

  private static String indexBeside(String key) {
    return BaseKeys.indexIn(BaseKeys.folderAround(key));
  }
}
