package dev.drover.gateway.batches;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every batch, as far as this gateway has read their topic. */
final class BatchTable {
  private static final Logger LOG = LoggerFactory.getLogger(BatchTable.class);

  /** A record of the topic, parsed. */
  sealed interface Update {
    String batch();
  }

  private record Put(String batch, BatchRecord record, int bytes) implements Update {}

  private record Removal(String batch, String name) implements Update {}

  private record Unreadable(String batch) implements Update {}

  private final Map<String, Batch> batches = new HashMap<>();

  static String keyOf(String batch, String name) {
    return batch + "/" + name;
  }

  /** Safe on any thread. */
  static Update parse(String key, byte @Nullable [] value) {
    int slash = key.indexOf('/');
    String batch = key.substring(0, Math.max(0, slash));
    if (value == null) {
      return new Removal(batch, key.substring(slash + 1));
    }
    try {
      JsonNode json = Json.read(value, JsonNode.class);
      if (json.path("v").asInt() == BatchRecord.FORMAT) {
        return new Put(batch, Json.convert(json, BatchRecord.class), value.length);
      }
      LOG.warn("The record {} is of a later release, so this gateway leaves its batch alone.", key);
    } catch (MalformedJsonException e) {
      LOG.warn(
          "The record {} cannot be read, so this gateway leaves its batch alone. {}",
          key,
          e.getMessage());
    }
    return new Unreadable(batch);
  }

  void apply(Update update, Instant now) {
    Batch batch = batches.computeIfAbsent(update.batch(), Batch::new);
    if (update instanceof Put put) {
      batch.put(put.record(), put.bytes(), now);
    } else if (update instanceof Removal removal) {
      batch.remove(removal.name());
    } else {
      batch.markUnreadable();
    }
    if (batch.names().isEmpty() && !batch.isUnreadable()) {
      batches.remove(batch.id());
    }
  }

  /** Only one that is whole. */
  Optional<Batch> find(String id) {
    return Optional.ofNullable(batches.get(id)).filter(Batch::isWhole);
  }

  Stream<Batch> whole() {
    return all().filter(Batch::isWhole);
  }

  /** With those that are being stored or erased. */
  Stream<Batch> all() {
    return batches.values().stream();
  }
}
