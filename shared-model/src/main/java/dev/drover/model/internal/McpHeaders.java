package dev.drover.model.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The HTTP headers that repeat parts of an MCP request since revision 2026-07-28, so that a proxy
 * can route it without reading its body. The client writes them, and the gateway checks them.
 */
public final class McpHeaders {
  public static final String VERSION = "MCP-Protocol-Version";
  public static final String METHOD = "Mcp-Method";
  public static final String NAME = "Mcp-Name";

  /** The key in a request's {@code _meta} that names its revision. */
  public static final String VERSION_KEY = "io.modelcontextprotocol/protocolVersion";

  private static final Map<String, String> NAME_PARAMETERS =
      Map.of("tools/call", "name", "prompts/get", "name", "resources/read", "uri");
  private static final Pattern PLAIN = Pattern.compile("[!-~]+");
  private static final Pattern ENCODED = Pattern.compile("=\\?base64\\?(.*)\\?=");

  private McpHeaders() {}

  /** Empty for a request of an earlier revision, which names none in its body. */
  public static Optional<String> versionIn(JsonNode request) {
    return Optional.ofNullable(request.path("params").path("_meta").path(VERSION_KEY).textValue());
  }

  /** What each header must say for this request, before any encoding. */
  public static Map<String, String> of(JsonNode request) {
    Optional<String> version = versionIn(request);
    if (version.isEmpty()) {
      return Map.of();
    }
    String method = request.path("method").asText();
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put(VERSION, version.get());
    headers.put(METHOD, method);
    Optional.ofNullable(NAME_PARAMETERS.get(method))
        .map(parameter -> request.path("params").path(parameter).textValue())
        .ifPresent(name -> headers.put(NAME, name));
    return headers;
  }

  /** Wraps a value in MCP's Base64 form, if a header could not carry it as it is. */
  public static String encode(String value) {
    return PLAIN.matcher(value).matches() && !ENCODED.matcher(value).matches()
        ? value
        : "=?base64?" + Base64.getEncoder().encodeToString(value.getBytes(UTF_8)) + "?=";
  }

  /** Empty if the value claims to be Base64 and is not. */
  public static Optional<String> decode(String value) {
    Matcher encoded = ENCODED.matcher(value);
    if (!encoded.matches()) {
      return Optional.of(value);
    }
    try {
      return Optional.of(new String(Base64.getDecoder().decode(encoded.group(1)), UTF_8));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
