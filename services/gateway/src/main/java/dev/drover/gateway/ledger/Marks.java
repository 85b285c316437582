package dev.drover.gateway.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Ids;
import dev.drover.model.event.BudgetUse;
import dev.drover.model.json.Json;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The ledger's notes of what has happened once, and need not be found out or done again. */
final class Marks {
  /** A record of the ledger's topic. Its key says what has happened. */
  record Mark(int v, Instant time) {}

  static final String KIND = "mark/";

  private final Map<String, Mark> all = new HashMap<>();
  private final Map<String, Mark> unstored = new HashMap<>();

  /** The agent has finished a turn that has no cost. */
  static String unpriced(String agent) {
    return KIND + "unpriced/" + agent;
  }

  /** A warning was given. Another limit or period gets a warning of its own. */
  static String warned(BudgetUse use) {
    return KIND
        + "warned/"
        + use.team()
        + "/"
        + Ids.digest(
            requireNonNullElse(use.user(), ""), Json.text(use.budget()), use.resetsAt().toString());
  }

  boolean has(String key) {
    return all.containsKey(key);
  }

  void add(String key, Instant time) {
    if (!has(key)) {
      Mark mark = new Mark(LedgerEntry.FORMAT, time);
      all.put(key, mark);
      unstored.put(key, mark);
    }
  }

  void store(String key, Mark mark) {
    all.put(key, mark);
    unstored.remove(key);
  }

  void remove(String key) {
    all.remove(key);
    unstored.remove(key);
  }

  Map<String, Mark> unstored() {
    return Collections.unmodifiableMap(unstored);
  }

  Stream<String> madeBefore(Instant time) {
    return all.entrySet().stream()
        .filter(mark -> mark.getValue().time().isBefore(time))
        .map(Map.Entry::getKey);
  }
}
