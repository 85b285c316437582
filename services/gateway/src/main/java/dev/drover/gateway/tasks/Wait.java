package dev.drover.gateway.tasks;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.Durations;
import java.time.Duration;

/** How long the answer waits for the task's end: true, which is 1h, or a shorter duration. */
public record Wait(long millis) {
  private static final Duration LONGEST = Duration.ofHours(1);

  public static final Wait NONE = new Wait(0);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Wait read(JsonNode json) {
    return switch (json.asText()) {
      case "false" -> NONE;
      case "true" -> new Wait(LONGEST.toMillis());
      default ->
          Durations.parse(json.asText())
              .filter(given -> given.compareTo(LONGEST) <= 0)
              .map(given -> new Wait(given.toMillis()))
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "give true, false, or a positive duration of at most 1h, such as 30s"));
    };
  }
}
