package dev.drover.modules.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.SignInFormat;
import dev.drover.model.json.Json;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The sign-in of a Claude subscription, as Claude Code keeps it on Linux. */
record ClaudeSignIn() implements SignInFormat {
  static final String PATH = ".claude/.credentials.json";

  private static final String SECTION = "claudeAiOauth";
  private static final URI TOKEN_URL = URI.create("https://platform.claude.com/v1/oauth/token");

  /** Claude Code's own, which is public. */
  private static final String CLIENT = "9d1c250a-e61b-44d9-88ed-5944d1962f5e";

  private static final Instant NEVER = Instant.parse("2100-01-01T00:00:00Z");
  private static final long USUAL_SECONDS = 3600;

  @Override
  public String path() {
    return PATH;
  }

  @Override
  public Optional<Token> tokenIn(ObjectNode file) {
    JsonNode signIn = file.path(SECTION);
    Instant expiry =
        signIn.path("expiresAt").isNumber() && !signIn.path("refreshToken").asText("").isEmpty()
            ? Instant.ofEpochMilli(signIn.path("expiresAt").asLong())
            : null;
    return Optional.ofNullable(signIn.path("accessToken").textValue())
        .filter(token -> !token.isBlank())
        .map(token -> new Token(token, expiry, ClaudeCode.API));
  }

  /** The file's other sections, such as the tokens of MCP servers, are left out. */
  @Override
  public ObjectNode disguise(ObjectNode file, String placeholder) {
    ObjectNode signIn =
        file.deepCopy()
            .withObjectProperty(SECTION)
            .retain("scopes", "subscriptionType", "rateLimitTier");
    signIn
        .put("accessToken", placeholder)
        .putNull("refreshToken")
        .put("expiresAt", NEVER.toEpochMilli());
    return Json.object().set(SECTION, signIn);
  }

  @Override
  public Refresh refreshOf(ObjectNode file, Map<String, String> environment) {
    JsonNode signIn = file.path(SECTION);
    ObjectNode body =
        Json.object()
            .put("grant_type", "refresh_token")
            .put("refresh_token", signIn.path("refreshToken").asText())
            .put("client_id", CLIENT);
    String scopes =
        signIn.path("scopes").valueStream().map(JsonNode::asText).collect(Collectors.joining(" "));
    return new Refresh(TOKEN_URL, scopes.isEmpty() ? body : body.put("scope", scopes));
  }

  @Override
  public Optional<ObjectNode> refreshed(ObjectNode file, ObjectNode reply, Instant now) {
    if (!reply.path("access_token").isTextual()) {
      return Optional.empty();
    }
    ObjectNode fresh = file.deepCopy();
    ObjectNode signIn = fresh.withObjectProperty(SECTION);
    signIn
        .put("accessToken", reply.path("access_token").asText())
        .put(
            "expiresAt",
            now.toEpochMilli() + 1000 * reply.path("expires_in").asLong(USUAL_SECONDS));
    if (reply.path("refresh_token").isTextual()) {
      signIn.put("refreshToken", reply.path("refresh_token").asText());
    }
    if (reply.path("scope").isTextual()) {
      signIn.set("scopes", Json.tree(List.of(reply.path("scope").asText().split(" "))));
    }
    return Optional.of(fresh);
  }
}
