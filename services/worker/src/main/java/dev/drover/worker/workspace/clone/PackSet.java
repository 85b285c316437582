package dev.drover.worker.workspace.clone;

import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/**
 * The objects that one state of a remote's refs reaches, and no others, as layers of packs. A later
 * state keeps the layers that it can, so a new commit costs a small pack.
 *
 * @param state a digest of those refs' tips
 * @param shallow the commits whose parents the remote lacks
 */
record PackSet(String state, List<Layer> layers, List<String> shallow) {
  static final PackSet EMPTY = new PackSet("", List.of(), List.of());

  /** What these tips reach, and the earlier layers lack. */
  record Layer(List<String> tips, List<PackFile> files) {}

  /** A file of {@code objects/pack}. */
  record PackFile(String name, String sha256, long crc) {
    PackFile {
      if (!name.matches("pack-\\w+\\.\\w+") || !sha256.matches("[0-9a-f]{64}")) {
        throw new IllegalArgumentException("not a pack's file");
      }
    }
  }

  /** Empty if it is damaged. */
  static Optional<PackSet> parse(byte[] json) {
    try {
      return Optional.of(Json.read(json, PackSet.class));
    } catch (MalformedJsonException e) {
      return Optional.empty();
    }
  }

  static String stateOf(SortedSet<String> tips) {
    return Ids.digest(tips.toArray(String[]::new));
  }

  /** A shallow remote can gain history while its refs stand still, so it is always asked again. */
  boolean isFor(SortedSet<String> tips) {
    return shallow.isEmpty() && state.equals(stateOf(tips));
  }

  List<PackFile> files() {
    return layers.stream().flatMap(layer -> layer.files().stream()).toList();
  }
}
