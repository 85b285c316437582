package dev.drover.gateway.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.SessionId;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.Optional;

/**
 * Drover has paused an automation.
 *
 * @param run the last that failed
 * @param task that run's, which does not exist if the run could not start one
 */
public record AutomationPause(String automation, String run, SessionId task, Instant at) {
  public static final String TYPE = "automation.paused";

  /** Gives a message's {@code data}, unless the run is no longer kept. */
  public interface Lookup {
    Future<Optional<ObjectNode>> describe(String automation, String run);
  }
}
