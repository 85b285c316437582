package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets a variable of one agent, a value that one project's MCP servers refer to, or a git
 * credential.
 *
 * @param agent the agent that gets the variable
 * @param project without {@code agent}, the secret is for this project's MCP servers. With {@code
 *     agent}, it is the agent's key in this project's sessions.
 * @param name the variable's name, or the git credential's name
 * @param plain the value is not secret, so it is shown, and is not redacted in events
 * @param hosts the value stays outside the sandbox, and is sent only to these. With none, a secret
 *     keeps the hosts that it has.
 * @param clearHosts the secret loses its hosts, so agents can read it
 * @param personal the secret is the caller's own, and only their sessions get it
 * @param git makes the secret a git credential, whose value is the password or the token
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
