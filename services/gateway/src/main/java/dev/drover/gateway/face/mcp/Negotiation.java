package dev.drover.gateway.face.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.internal.McpHeaders;
import io.vertx.core.MultiMap;
import java.util.List;
import java.util.Optional;

/**
 * Finds the revision of one request, and checks the metadata that this revision requires. Nothing
 * is remembered from {@code initialize}, so clients of all revisions share one endpoint.
 */
final class Negotiation {
  private static final String CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

  private Negotiation() {}

  /** Throws an {@link McpError} if the request cannot be served in any revision. */
  static Revision revisionOf(JsonNode request, MultiMap headers) {
    Optional<String> inBody = McpHeaders.versionIn(request);
    if (inBody.isEmpty()) {
      return withHandshake(request, headers);
    }
    // First, as a client of an unknown revision may have other rules for the other headers.
    checkHeader(headers, McpHeaders.VERSION, inBody.get());
    Revision revision = supported(inBody.get());
    if (!revision.hasHandshake()) {
      if (!request.path("params").path("_meta").path(CAPABILITIES_KEY).isObject()) {
        throw McpError.missingMetadata(CAPABILITIES_KEY, "an object");
      }
      McpHeaders.of(request).forEach((name, value) -> checkHeader(headers, name, value));
    }
    return revision;
  }

  /** Clients of 2025-03-26 send no header. Throws if it names a revision that Drover lacks. */
  static Revision revisionIn(MultiMap headers) {
    String named = headers.get(McpHeaders.VERSION);
    return named == null ? Revision.MARCH_2025 : supported(named);
  }

  private static Revision withHandshake(JsonNode request, MultiMap headers) {
    Revision revision = revisionIn(headers);
    String method = request.path("method").asText();
    if (method.equals("initialize")) {
      return Revision.agreedFor(request.path("params").path("protocolVersion").asText());
    }
    if (!revision.hasHandshake()
        || method.equals("server/discover")
        || request.path("params").path("_meta").has(McpHeaders.VERSION_KEY)) {
      throw McpError.missingMetadata(McpHeaders.VERSION_KEY, "a string");
    }
    return revision;
  }

  private static Revision supported(String date) {
    return Revision.of(date).orElseThrow(() -> McpError.unsupportedVersion(date));
  }

  /** A proxy may have acted on the header, so the gateway must not do what only the body says. */
  private static void checkHeader(MultiMap headers, String name, String inBody) {
    List<String> sent = headers.getAll(name);
    Optional<String> value = sent.size() == 1 ? Optional.of(sent.get(0)) : Optional.empty();
    if (name.equals(McpHeaders.NAME)) {
      value = value.flatMap(McpHeaders::decode);
    }
    if (!value.equals(Optional.of(inBody))) {
      throw McpError.headerMismatch(name, inBody);
    }
  }
}
