package dev.drover.platform.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.CheckpointId;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka says of a stretch: enough to find it, to see that none is missing, and to skip it.
 *
 * @param first the seq of its first record
 * @param after the seq of the session's last event before it, or 0
 * @param upTo the seq of the session's last event at its end
 * @param bytes in the blob store
 * @param types of its events. One that this release does not know is {@value #UNKNOWN_TYPE}.
 * @param rejected how many of its records are no events of the session
 * @param lastNotable the seq of its last event that a webhook may want, or 0
 * @param checkpoint the first that it saves
 */
public record StretchName(
    String hash,
    long first,
    long last,
    long after,
    long upTo,
    int bytes,
    List<String> types,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int rejected,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long lastNotable,
    @Nullable CheckpointId checkpoint) {
  public static final String UNKNOWN_TYPE = "unknown";

  /** Whether it may have an event whose type is wanted. */
  public boolean mayHold(Predicate<String> wanted) {
    return types.stream().anyMatch(type -> type.equals(UNKNOWN_TYPE) || wanted.test(type));
  }
}
