package dev.drover.gateway.service;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.drover.model.Ids;
import dev.drover.model.event.Request;
import dev.drover.model.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * Who asks, and under which idempotency key.
 *
 * @param caller the name that the log records
 */
public record Call(String caller, @Nullable String key) {
  private static final int MAX_KEY_CHARS = 255;

  public Call {
    if (key != null && (key.isEmpty() || key.length() > MAX_KEY_CHARS)) {
      throw Problem.invalid("An idempotency key has 1 to " + MAX_KEY_CHARS + " characters.");
    }
  }

  /** Something new for each call, and the same for its repeats. */
  public String stamp() {
    return key == null ? Ids.random() : Ids.digest(caller, key);
  }

  /** What marks this call's event, if it has a key. {@code asked} tells a repeat from a reuse. */
  @Nullable Request request(String operation, @Nullable Object... asked) {
    return key == null
        ? null
        : new Request(Ids.digest(caller, key), Ids.digest(operation, canonical(asked)));
  }

  private static String canonical(Object asked) {
    try {
      return Json.mapper()
          .writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .writeValueAsString(asked);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
