package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.Driver;
import dev.drover.agent.McpServer;
import dev.drover.agent.protocol.Recent;
import dev.drover.model.event.Payload.McpFailed;
import dev.drover.model.json.Json;
import org.jspecify.annotations.Nullable;

/** Gives the CLI its MCP servers, and reports each one that fails once. */
final class McpServers {
  private final Driver.Port port;
  private final Recent<Boolean> reported = new Recent<>();

  McpServers(Driver.Port port) {
    this.port = port;
  }

  ObjectNode request() {
    ObjectNode request = Json.object().put("subtype", "mcp_set_servers");
    ObjectNode servers = request.putObject("servers");
    for (McpServer server : port.descriptor().mcpServers()) {
      ObjectNode entry = servers.putObject(server.name());
      if (server.url() == null) {
        entry
            .put("type", "stdio")
            .put("command", server.command().get(0))
            .<ObjectNode>set("args", Json.tree(server.arguments()))
            .set("env", Json.tree(server.values()));
      } else {
        entry
            .put("type", "http")
            .put("url", server.url())
            .set("headers", Json.tree(server.values()));
      }
    }
    return request;
  }

  void onResponse(JsonNode response) {
    response.path("errors").forEachEntry((server, why) -> report(server, why.textValue()));
  }

  /** This list also has the servers of the user's own settings, and any that has gone since. */
  void onInit(JsonNode init) {
    for (JsonNode server : init.path("mcp_servers")) {
      String name = server.path("name").asText();
      switch (server.path("status").asText()) {
        case "failed" -> report(name, server.path("error").textValue());
        case "needs-auth" -> report(name, "The server needs a sign-in.");
        default -> {}
      }
    }
  }

  private void report(String server, @Nullable String why) {
    if (reported.find(server).isEmpty()) {
      reported.put(server, true);
      port.emit(new McpFailed(server, why));
    }
  }
}
