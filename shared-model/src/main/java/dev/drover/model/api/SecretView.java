package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stored secret as it may be shown.
 *
 * @param name the variable's name, or for a file its path in the agent's home
 * @param value the value, which is masked unless the secret is {@code plain}
 * @param file the secret is a file that a sign-in left
 * @param keyId the key of the keyset that it is encrypted with
 * @param hosts if there are any, the secret stays outside the sandbox and is sent only to these
 *     hosts
 * @param owner the user whose personal secret this is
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
