package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets a variable of one agent, a value that one project's MCP servers refer to, or a git
 * credential.
 *
 * @param project alone, it is for the project's MCP servers; with an agent, it is the key of the
 *     project's sessions
 * @param plain it is only a setting: show it, and leave it in events
 * @param hosts the value stays outside the sandbox, and is sent only to these. With none, a secret
 *     keeps the hosts that it has.
 * @param clearHosts the secret loses its hosts, so agents can read it
 * @param personal it is the caller's own, and only their sessions get it
 * @param git it is a git credential, whose value is the password or the token
 */
public record NewSecret(
    @Nullable String agent,
    @Nullable String project,
    String name,
    String value,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean plain,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> hosts,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean clearHosts,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean personal,
    @Nullable GitLogin git) {

  /** One that keeps the hosts that it has. */
  public NewSecret(
      @Nullable String agent, @Nullable String project, String name, String value, boolean plain) {
    this(agent, project, name, value, plain, List.of(), false, false, null);
  }

  public static NewSecret ofAgent(String agent, String name, String value) {
    return new NewSecret(agent, null, name, value, false);
  }

  public static NewSecret ofProject(String project, String name, String value) {
    return new NewSecret(null, project, name, value, false);
  }

  /** The same secret, kept outside the sandbox and sent only to these hosts. */
  public NewSecret withHosts(List<String> only) {
    return new NewSecret(agent, project, name, value, plain, only, clearHosts, personal, git);
  }

  /** With no project, it is the cluster's, unless it is made {@link #asPersonal personal}. */
  public static NewSecret ofGit(@Nullable String project, String name, GitLogin git, String token) {
    return new NewSecret(null, project, name, token, false, List.of(), false, false, git);
  }

  /** The same secret, as the caller's own. */
  public NewSecret asPersonal() {
    return new NewSecret(agent, project, name, value, plain, hosts, clearHosts, true, git);
  }

  /** Leaves out the value. */
  @Override
  public String toString() {
    return name;
  }
}
