package dev.drover.platform.bases;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.ObjectStore;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/**
 * The list of a base's files, whose digest is the base's id. Each session that needs the base has a
 * copy in its own folder, and the files stay for as long as any copy does.
 */
record Claim(int v, List<Entry> files) {
  static final int FORMAT = 1;

  /**
   * One file.
   *
   * @param path in the workspace
   * @param key in the blob store
   */
  record Entry(String path, String key) {}

  /** Empty if it is missing or damaged. */
  static Optional<Claim> read(ObjectStore store, String key) {
    return store
        .read(key)
        .filter(bytes -> BaseKeys.baseOf(key).equals(Optional.of(idOf(bytes))))
        .map(bytes -> Json.read(bytes, Claim.class));
  }

  String id() {
    return idOf(Json.bytes(this));
  }

  private static String idOf(byte[] json) {
    return Ids.digest(new String(json, StandardCharsets.UTF_8));
  }
}
