package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stored secret as it may be shown.
 *
 * @param name a variable's; for a file, its path in the agent's home
 * @param value masked, unless it is plain
 * @param file a sign-in left it
 * @param keyId the key of the keyset that it is encrypted with
 * @param hosts if there are any, it stays outside the sandbox and is sent only to these
 * @param owner present if it is personal
 * @param git present if it is a git credential
 */
public record SecretView(
    String id,
    @Nullable String agent,
    @Nullable String project,
    String name,
    String value,
    boolean plain,
    boolean file,
    String keyId,
    Instant updatedAt,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> hosts,
    @Nullable String owner,
    @Nullable GitLogin git) {

  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public SecretView(
      String id,
      @Nullable String agent,
      @Nullable String project,
      String name,
      String value,
      boolean plain,
      boolean file,
      String keyId,
      Instant updatedAt) {
    this(id, agent, project, name, value, plain, file, keyId, updatedAt, List.of(), null, null);
  }
}
