package dev.drover.gateway.face.mcp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.Text;
import dev.drover.model.json.Json;
import java.util.Map;

/** A JSON-RPC error, with the HTTP status that MCP prescribes for it. */
final class McpError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private static final int METHOD_NOT_FOUND = -32601;
  private static final int INVALID_PARAMS = -32602;
  private static final int HEADER_MISMATCH = -32020;
  private static final int UNSUPPORTED_VERSION = -32022;

  final int status;
  final ObjectNode json;

  private McpError(int status, int code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.json = Json.object().put("code", code).put("message", message);
  }

  /** To a client with a handshake, a 404 would mean that its MCP session has ended. */
  static McpError noSuchMethod(String method, Revision revision) {
    return new McpError(
        revision.hasHandshake() ? 200 : 404,
        METHOD_NOT_FOUND,
        "Drover has no method '%s' in MCP %s. It offers only tools."
            .formatted(Text.oneLine(method, 64), revision.date));
  }

  static McpError invalidParams(String message) {
    return new McpError(200, INVALID_PARAMS, message);
  }

  static McpError missingMetadata(String key, String type) {
    return new McpError(
        400,
        INVALID_PARAMS,
        "The request's 'params._meta' needs '%s', as %s.".formatted(key, type));
  }

  static McpError headerMismatch(String header, String inBody) {
    return new McpError(
        400,
        HEADER_MISMATCH,
        "The header %s must be sent once, and say '%s' as the body does."
            .formatted(header, Text.oneLine(inBody, 64)));
  }

  static McpError unsupportedVersion(String requested) {
    McpError error =
        new McpError(
            400,
            UNSUPPORTED_VERSION,
            "Drover does not speak MCP %s. Use one of %s."
                .formatted(Text.oneLine(requested, 20), String.join(", ", Revision.dates())));
    error.json.set(
        "data", Json.tree(Map.of("supported", Revision.dates(), "requested", requested)));
    return error;
  }
}
