package dev.drover.modules.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.ModelProvider;
import dev.drover.agent.SignInFormat;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Codex's sign-in: the tokens of a ChatGPT account, or an API key. */
record CodexSignIn() implements SignInFormat {
  static final String PATH = ".codex/auth.json";

  private static final String KEY = "OPENAI_API_KEY";
  private static final ModelProvider CHATGPT = ModelProvider.at("chatgpt.com");
  private static final String TOKEN_URL = "https://auth.openai.com/oauth/token";

  /** Codex's own, which is public. */
  private static final String CLIENT = "app_EMoamEEZ73f0CkXaXp7hrann";

  /** How long Codex uses a token that does not say when it expires. */
  private static final Duration USUAL_LIFE = Duration.ofDays(8);

  private static final String NEVER = "2100-01-01T00:00:00Z";

  @Override
  public String path() {
    return PATH;
  }

  @Override
  public Optional<Token> tokenIn(ObjectNode file) {
    return usesKey(file)
        ? Optional.of(new Token(file.path(KEY).asText(), null, Codex.API.withBaseUrls()))
        : Optional.ofNullable(file.at("/tokens/access_token").textValue())
            .filter(token -> !token.isBlank())
            .map(token -> new Token(token, expiryOf(token, file), CHATGPT));
  }

  /**
   * Codex reads its account and plan from the ID token, so that keeps them but loses its signature.
   */
  @Override
  public ObjectNode disguise(ObjectNode file, String placeholder) {
    ObjectNode disguised = file.deepCopy().retain("auth_mode");
    if (usesKey(file)) {
      return disguised.put(KEY, placeholder);
    }
    ObjectNode claims =
        claimsOf(file.at("/tokens/id_token").asText())
            .retain("email", "https://api.openai.com/auth", "https://api.openai.com/profile");
    disguised
        .putNull(KEY)
        .put("last_refresh", NEVER)
        .putObject("tokens")
        .put("id_token", unsigned(claims))
        .put("access_token", placeholder)
        .put("refresh_token", "")
        .put("account_id", file.at("/tokens/account_id").textValue());
    return disguised;
  }

  @Override
  public Refresh refreshOf(ObjectNode file, Map<String, String> environment) {
    return new Refresh(
        URI.create(environment.getOrDefault("CODEX_REFRESH_TOKEN_URL_OVERRIDE", TOKEN_URL)),
        Json.object()
            .put("client_id", CLIENT)
            .put("grant_type", "refresh_token")
            .put("refresh_token", file.at("/tokens/refresh_token").asText()));
  }

  @Override
  public Optional<ObjectNode> refreshed(ObjectNode file, ObjectNode reply, Instant now) {
    if (!reply.path("access_token").isTextual()) {
      return Optional.empty();
    }
    ObjectNode fresh = file.deepCopy().put("last_refresh", now.toString());
    Stream.of("id_token", "access_token", "refresh_token")
        .filter(name -> reply.path(name).isTextual())
        .forEach(name -> fresh.withObjectProperty("tokens").set(name, reply.get(name)));
    return Optional.of(fresh);
  }

  /** A file with no mode is from an older Codex, for which a key wins. */
  private static boolean usesKey(ObjectNode file) {
    return !file.path(KEY).asText("").isBlank()
        && file.path("auth_mode").asText("apikey").equals("apikey");
  }

  private static @Nullable Instant expiryOf(String token, ObjectNode file) {
    if (file.at("/tokens/refresh_token").asText("").isEmpty()) {
      return null;
    }
    JsonNode expiry = claimsOf(token).path("exp");
    try {
      return expiry.isNumber()
          ? Instant.ofEpochSecond(expiry.asLong())
          : Instant.parse(file.path("last_refresh").asText()).plus(USUAL_LIFE);
    } catch (DateTimeException unknown) {
      return null;
    }
  }

  /** None, unless it is a JWT. */
  private static ObjectNode claimsOf(String token) {
    String[] parts = token.split("\\.", -1);
    try {
      return parts.length == 3
          ? Json.parseObject(Base64.getUrlDecoder().decode(parts[1]))
          : Json.object();
    } catch (IllegalArgumentException | MalformedJsonException opaque) {
      return Json.object();
    }
  }

  private static String unsigned(ObjectNode claims) {
    return Stream.of(
            Json.bytes(Map.of("alg", "none")), Json.bytes(claims), "unsigned".getBytes(UTF_8))
        .map(Base64.getUrlEncoder().withoutPadding()::encodeToString)
        .collect(Collectors.joining("."));
  }
}
