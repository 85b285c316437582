package dev.drover.gateway.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import dev.drover.model.api.ForgeKind;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks and reads what a forge's webhook sends. Pure. Each {@code header} gives a request's header
 * by its name, in any case.
 */
public final class ForgeDeliveries {
  private static final String FORGEJO_SIGNATURE = "X-Forgejo-Signature";

  /** GitLab's signing token follows Standard Webhooks. */
  private static final String STANDARD_SIGNATURE = "webhook-signature";

  private static final String STANDARD_SECRET_PREFIX = "whsec_";

  private ForgeDeliveries() {}

  /** The header with which the forge usually proves itself. */
  public static String signatureHeader(ForgeKind kind) {
    return switch (kind) {
      case GITHUB -> "X-Hub-Signature-256";
      case GITEA -> "X-Gitea-Signature";
      case GITLAB -> "X-Gitlab-Token";
    };
  }

  /** If it has none, its body need not be read. */
  public static boolean hasSignature(ForgeKind kind, UnaryOperator<@Nullable String> header) {
    String usual = signatureHeader(kind);
    String proof =
        switch (kind) {
          case GITHUB -> first(header, usual);
          case GITEA -> first(header, usual, FORGEJO_SIGNATURE);
          case GITLAB -> first(header, usual, STANDARD_SIGNATURE);
        };
    return proof != null;
  }

  /** Its time says nothing of the secret. A replay passes, as its body shows it to be a repeat. */
  public static boolean isAuthentic(
      ForgeKind kind, UnaryOperator<@Nullable String> header, byte[] body, String secret) {
    if (secret.isEmpty()) {
      return false;
    }
    String usual = signatureHeader(kind);
    return switch (kind) {
      case GITHUB -> same("sha256=" + hexSignature(secret, body), first(header, usual));
      case GITEA -> same(hexSignature(secret, body), first(header, usual, FORGEJO_SIGNATURE));
      case GITLAB ->
          same(secret, first(header, usual)) || hasStandardSignature(header, body, secret);
    };
  }

  public static @Nullable String eventName(ForgeKind kind, UnaryOperator<@Nullable String> header) {
    return switch (kind) {
      case GITHUB -> first(header, "X-GitHub-Event");
      case GITEA -> first(header, "X-Gitea-Event", "X-Forgejo-Event");
      case GITLAB -> first(header, "X-Gitlab-Event");
    };
  }

  /**
   * Takes any JSON. No forge signs its headers, so the body alone says what has happened.
   *
   * @param eventName names only a kind of event that Drover does not read
   */
  public static ForgeEvent read(ForgeKind kind, @Nullable String eventName, JsonNode body) {
    return switch (kind) {
      case GITHUB, GITEA -> GitHubEvents.read(eventName, body);
      case GITLAB -> GitLabEvents.read(eventName, body);
    };
  }

  private static String hexSignature(String secret, byte[] body) {
    return Hashing.hmacSha256(secret.getBytes(UTF_8)).hashBytes(body).toString();
  }

  private static boolean hasStandardSignature(
      UnaryOperator<@Nullable String> header, byte[] body, String secret) {
    String id = first(header, "webhook-id");
    String timestamp = first(header, "webhook-timestamp");
    String signatures = first(header, STANDARD_SIGNATURE);
    byte[] key = standardKeyOf(secret);
    if (id == null || timestamp == null || signatures == null || key.length == 0) {
      return false;
    }
    HashCode signature =
        Hashing.hmacSha256(key)
            .newHasher()
            .putString(id + "." + timestamp + ".", UTF_8)
            .putBytes(body)
            .hash();
    String expected = "v1," + Base64.getEncoder().encodeToString(signature.asBytes());
    return Splitter.on(' ').splitToStream(signatures).anyMatch(given -> same(expected, given));
  }

  /** Empty if the secret has another form. */
  private static byte[] standardKeyOf(String secret) {
    String key =
        secret.startsWith(STANDARD_SECRET_PREFIX)
            ? secret.substring(STANDARD_SECRET_PREFIX.length())
            : "";
    return BaseEncoding.base64().canDecode(key) ? BaseEncoding.base64().decode(key) : new byte[0];
  }

  /** The time of {@code isEqual} depends only on the length of its first argument. */
  private static boolean same(String expected, @Nullable String given) {
    return given != null && MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
  }

  /** Gitea sends an empty signature if its webhook has no secret. */
  private static @Nullable String first(UnaryOperator<@Nullable String> header, String... names) {
    return Stream.of(names)
        .map(header)
        .filter(Objects::nonNull)
        .filter(value -> !value.isBlank())
        .findFirst()
        .orElse(null);
  }

  /**
   * Whether the delivery says only that labels have changed, and lists those that its subject has
   * now. Gitea 1.25's do, so their {@code added} may have old labels too.
   */
  public static boolean onlyListsLabels(JsonNode body) {
    return List.of("label_updated", "label_cleared").contains(body.path("action").asText())
        && !body.path("changes").has("added_labels");
  }
}
