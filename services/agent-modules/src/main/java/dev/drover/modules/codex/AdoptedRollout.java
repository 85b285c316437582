package dev.drover.modules.codex;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.internal.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a user's own Codex gets of a rollout from elsewhere. Codex resumes a thread with the
 * sandbox, the approvals and the provider that the rollout names, so those must be the user's.
 */
final class AdoptedRollout {
  private static final String PROVIDER = "model_provider";
  private static final Pattern PROVIDER_LINE =
      Pattern.compile("\\uFEFF?\\s*" + PROVIDER + "\\s*=\\s*([\"'])(.+?)\\1.*");
  private static final Set<String> HISTORY =
      Set.of("session_meta", "response_item", "event_msg", "compacted");
  private static final Set<String> EVENTS_OF_SETTINGS =
      Set.of("thread_settings_applied", "session_configured");
  private static final List<String> SETTINGS =
      List.of(
          "approval_policy",
          "approvals_reviewer",
          "permission_profile",
          "sandbox_policy",
          "runtime_workspace_roots",
          "dynamic_tools");

  private final String provider;

  /**
   * @param state the user's {@code CODEX_HOME}
   */
  AdoptedRollout(Path state) {
    provider = providerIn(state.resolve("config.toml"));
  }

  /** Empty if the record is no part of the history. */
  Optional<ObjectNode> adopt(ObjectNode record) {
    String type = record.path("type").asText();
    if (!HISTORY.contains(type)
        || !(record.get("payload") instanceof ObjectNode payload)
        || EVENTS_OF_SETTINGS.contains(payload.path("type").asText())) {
      return Optional.empty();
    }
    if (type.equals("session_meta")) {
      payload.put(PROVIDER, provider);
    }
    if (!type.equals("response_item")) {
      SETTINGS.forEach(
          key -> record.findParents(key).forEach(parent -> ((ObjectNode) parent).remove(key)));
    }
    return Optional.of(record);
  }

  /** Only a key before the first table is Codex's own. */
  private static String providerIn(Path configuration) {
    try {
      return Files.readString(configuration)
          .lines()
          .takeWhile(line -> !line.strip().startsWith("["))
          .map(PROVIDER_LINE::matcher)
          .filter(Matcher::matches)
          .map(line -> line.group(2))
          .findFirst()
          .orElse(Provider.BUILT_IN);
    } catch (NoSuchFileException none) {
      return Provider.BUILT_IN;
    } catch (IOException e) {
      throw ErrorCode.DISK_ERROR.exception(
          "Cannot read %s as UTF-8 text. Check its permissions.".formatted(configuration), e);
    }
  }
}
