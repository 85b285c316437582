package dev.drover.gateway.sessions;

import dev.drover.gateway.api.Problem;
import dev.drover.model.event.BatchRun;
import dev.drover.model.event.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The labels that Drover sets. Each repeats a setting, so that any filter by labels can ask for it.
 */
public enum OwnLabel {
  /** A child's {@code parent}. */
  PARENT("drover.parent"),
  /** The batch that has started a task. */
  BATCH(BatchRun.LABEL);

  private final String key;

  OwnLabel(String key) {
    this.key = key;
  }

  /** The labels, with this value and no other for this one. */
  public Map<String, String> set(Map<String, String> labels, @Nullable Object value) {
    Map<String, String> marked = new HashMap<>(labels);
    marked.compute(key, (same, old) -> Objects.toString(value, null));
    return marked.equals(labels) ? labels : marked;
  }

  /** The labels, with those that Drover has set on that session. */
  static Map<String, String> keep(Map<String, String> labels, Settings session) {
    BatchRun run = session.batch();
    return BATCH.set(PARENT.set(labels, session.parent()), run == null ? null : run.id());
  }

  public static Map<String, String> removeAll(Map<String, String> labels) {
    return BATCH.set(PARENT.set(labels, null), null);
  }

  static void checkAbsent(Map<String, String> labels) {
    for (OwnLabel own : values()) {
      if (labels.containsKey(own.key)) {
        throw Problem.invalid("Drover sets the label '" + own.key + "' itself. Use another.");
      }
    }
  }
}
