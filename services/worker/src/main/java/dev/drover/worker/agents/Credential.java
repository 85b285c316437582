package dev.drover.worker.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.Ids;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.settings.StoredSecret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file that a sign-in left.
 *
 * @param path relative to the agent's home
 * @param setAt the stored sign-in that it belongs to; absent if it is the user's own
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Credential(String path, byte[] content, @Nullable Instant setAt, Instant changedAt) {
  private static final Pattern SECRET_FIELD =
      Pattern.compile("(?i)token|key|secret|pass|access|refresh");
  private static final Pattern TOKEN = Pattern.compile("[^\\s=\"']{16,}");

  private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT");

  /** Empty unless it is a file of a credential's size. */
  public static Optional<Credential> read(Path home, String path) {
    Path file = home.resolve(path);
    try {
      return Files.isRegularFile(file) && Files.size(file) <= StoredSecret.MAX_BYTES
          ? Optional.of(
              new Credential(
                  path,
                  Files.readAllBytes(file),
                  null,
                  Files.getLastModifiedTime(file).toInstant().truncatedTo(ChronoUnit.MILLIS)))
          : Optional.empty();
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  public String hash() {
    return HexFormat.of().formatHex(Ids.sha256().digest(content));
  }

  /** False for a file that was caught half written. */
  public boolean isWhole() {
    return content.length > 0 && (!path.endsWith(".json") || json().isPresent());
  }

  /** The secrets in it, by names that stay the same when it is refreshed. */
  public Map<String, String> tokens() {
    Map<String, String> tokens = new HashMap<>();
    json()
        .ifPresentOrElse(
            json -> collect(path, "", json, tokens),
            () ->
                TOKEN
                    .matcher(new String(content, UTF_8))
                    .results()
                    .forEach(token -> tokens.put(path + "/" + tokens.size(), token.group())));
    return tokens;
  }

  @Override
  public String toString() {
    return path;
  }

  /** Empty unless it is a JSON object. */
  public Optional<ObjectNode> json() {
    try {
      return Optional.of(Json.parseObject(content));
    } catch (MalformedJsonException e) {
      return Optional.empty();
    }
  }

  private static void collect(
      String parent, String field, JsonNode node, Map<String, String> tokens) {
    if (node.isTextual()
        && SECRET_FIELD.matcher(field).find()
        && TOKEN.matcher(node.asText()).find()
        && !TIME.matcher(node.asText()).lookingAt()) {
      tokens.put(parent + "/" + field, node.asText());
    }
    node.properties()
        .forEach(child -> collect(parent + "/" + field, child.getKey(), child.getValue(), tokens));
  }
}
