package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.internal.Records;
import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a team's sessions must have. No member can loosen it.
 *
 * @param policy the id of a policy that judges every permission, and a workspace's {@code setup}
 * @param sandbox the kind of sandbox that sessions must run in
 * @param agents the only agents that may run; if empty, any agent may
 * @param ownCredentials a session uses its owner's or its project's keys, sign-ins and git
 *     credentials, and never the cluster's
 */
public record Requirements(
    @Nullable String policy,
    @Schema(values = {"bubblewrap", "container"}) @Nullable String sandbox,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> agents,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean ownCredentials) {
  public static final Requirements NONE = new Requirements(null, null, List.of(), false);

  public Requirements withPolicy(@Nullable String id) {
    return Records.with(this, "policy", id);
  }

  public Requirements withSandbox(@Nullable String kind) {
    return Records.with(this, "sandbox", kind);
  }

  public Requirements withAgents(List<String> ids) {
    return Records.with(this, "agents", ids);
  }

  public Requirements withOwnCredentials(boolean required) {
    return Records.with(this, "ownCredentials", required);
  }
}
