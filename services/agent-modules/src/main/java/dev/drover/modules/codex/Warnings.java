package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.event.Payload.Notice;
import java.util.function.Consumer;

/** Translates what the App Server says of troubles that end no turn. */
final class Warnings {
  private final Recent<Boolean> failedServers = new Recent<>();

  /** Returns whether it understood the message. {@code ours} is false for a subagent's. */
  boolean onNotification(String method, JsonNode params, boolean ours, Consumer<Payload> out) {
    switch (method) {
      case "error" -> {
        // One that is not retried comes again, as the turn's error.
        if (params.path("willRetry").asBoolean() || !ours) {
          String details = params.at("/error/additionalDetails").asText("");
          warn(
              out,
              params.at("/error/message").asText() + (details.isBlank() ? "" : ": " + details));
        }
      }
      case "warning", "guardianWarning" -> warn(out, params.path("message").asText());
      // It holds for one turn, so the session's model has not changed.
      case "model/rerouted" ->
          warn(
              out,
              "The provider answers this turn with %s, in place of %s."
                  .formatted(params.path("toModel").asText(), params.path("fromModel").asText()));
      case "mcpServer/startupStatus/updated" -> {
        if (!params.path("status").asText().equals("failed")) {
          return false;
        }
        // Each subagent starts the servers again.
        String server = params.path("name").asText();
        if (failedServers.find(server).isEmpty()) {
          failedServers.put(server, true);
          out.accept(new McpFailed(server, params.path("error").textValue()));
        }
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private static void warn(Consumer<Payload> out, String text) {
    out.accept(Notice.warning(text));
  }
}
