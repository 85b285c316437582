package dev.drover.gateway.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.SessionId;
import io.vertx.core.Future;
import java.util.Optional;

/** Finds the result for a task's message. */
@FunctionalInterface
public interface TaskResultLookup {
  /** Empty unless that event ended a task with an answer that fits its schema. */
  Future<Optional<JsonNode>> at(SessionId session, long seq);
}
