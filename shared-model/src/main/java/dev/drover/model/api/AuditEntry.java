package dev.drover.model.api;

import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a user did, or was refused.
 *
 * @param token the id of the named token that they showed
 * @param agentOf present if the agent of this session acted, and not the user
 * @param action the operation's name
 * @param reason a refusal's error code
 * @param details the fields that the operation declares for the audit trail, and never a secret
 */
public record AuditEntry(
    Instant at,
    String user,
    @Nullable String token,
    @Nullable SessionId agentOf,
    String action,
    Outcome outcome,
    @Nullable String reason,
    Map<String, String> details) {
  /** Whether it happened. */
  public enum Outcome {
    DONE,
    REFUSED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
