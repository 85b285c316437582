package dev.drover.gateway.automations;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every automation, as far as this gateway has read their topic. */
final class AutomationTable {
  private static final Logger LOG = LoggerFactory.getLogger(AutomationTable.class);

  /** A record of the topic, parsed. With no value, it is a deletion. */
  sealed interface Update {}

  private record OfDefinition(String id, @Nullable StoredAutomation value) implements Update {}

  private record OfRun(String stamp, String run, String name, @Nullable RunRecord value)
      implements Update {}

  private record Unreadable(String key) implements Update {}

  private final Map<String, StoredAutomation> definitions = new TreeMap<>();
  private final Map<String, RunHistory> histories = new HashMap<>();
  private final Set<String> unreadableDefinitions = new HashSet<>();

  static String keyOf(String stamp, String run, String name) {
    return String.join("/", stamp, run, name);
  }

  /** Safe on any thread. */
  static Update parse(String key, byte @Nullable [] value) {
    String[] parts = key.split("/", -1);
    try {
      if (key.startsWith(StoredAutomation.KEY_PREFIX)) {
        return new OfDefinition(parts[1], read(value, StoredAutomation.class));
      }
      if (parts.length == 3) {
        return new OfRun(parts[0], parts[1], parts[2], read(value, RunRecord.class));
      }
    } catch (MalformedJsonException e) {
      LOG.warn(
          "The record {} cannot be read, so this gateway leaves its automation alone. {}",
          key,
          e.getMessage());
    }
    return new Unreadable(key);
  }

  void apply(Update update, Instant now) {
    if (update instanceof OfRun step) {
      RunHistory runs = historyOf(step.stamp());
      runs.apply(step.run(), step.name(), step.value(), now);
    } else if (update instanceof OfDefinition definition) {
      unreadableDefinitions.remove(definition.id());
      definitions.compute(definition.id(), (id, old) -> definition.value());
    } else if (update instanceof Unreadable unreadable) {
      String key = unreadable.key();
      if (key.startsWith(StoredAutomation.KEY_PREFIX)) {
        String id = key.substring(StoredAutomation.KEY_PREFIX.length());
        definitions.remove(id);
        unreadableDefinitions.add(id);
      } else {
        historyOf(key.split("/", -1)[0]).markUnreadable();
      }
    }
  }

  Optional<AutomationState> find(String id) {
    return Optional.ofNullable(definitions.get(id)).map(this::stateOf);
  }

  /** The automation as it is now, unless it has been removed, or removed and made again. */
  Optional<AutomationState> latest(AutomationState earlier) {
    return find(earlier.stored().id())
        .filter(now -> now.stored().stamp().equals(earlier.stored().stamp()));
  }

  /** By their ids. */
  List<AutomationState> all() {
    return definitions.values().stream().map(this::stateOf).toList();
  }

  /** The runs that removed automations have left, by their stamps. */
  Map<String, RunHistory> orphans() {
    Map<String, RunHistory> left = new HashMap<>(histories);
    definitions.values().forEach(stored -> left.remove(stored.stamp()));
    histories
        .entrySet()
        .removeIf(each -> left.containsKey(each.getKey()) && each.getValue().all().isEmpty());
    // They may be those of a definition that this release cannot read.
    return unreadableDefinitions.isEmpty() ? left : Map.of();
  }

  /** What all deliveries that are kept take. */
  long bytes() {
    return histories.values().stream().mapToLong(RunHistory::bytes).sum();
  }

  long bytesOf(String owner) {
    return definitions.values().stream()
        .filter(stored -> stored.owner().equals(owner))
        .mapToLong(stored -> historyOf(stored.stamp()).bytes())
        .sum();
  }

  private AutomationState stateOf(StoredAutomation stored) {
    return new AutomationState(stored, historyOf(stored.stamp()));
  }

  private RunHistory historyOf(String stamp) {
    return histories.computeIfAbsent(stamp, first -> new RunHistory());
  }

  private static <T> @Nullable T read(byte @Nullable [] value, Class<T> type) {
    if (value == null) {
      return null;
    }
    JsonNode json = Json.read(value, JsonNode.class);
    if (json.path("v").asInt() != RunRecord.FORMAT) {
      throw new MalformedJsonException("it is of a later release");
    }
    return Json.convert(json, type);
  }
}
