package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.event.OnFailure;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Schema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What many sessions share.
 *
 * @param workspace where its sessions work, unless they name another place
 * @param instructions Markdown that each agent reads as it reads a user's own
 * @param skills skills that each session gets
 * @param mcpServers MCP servers that each session gets, by name
 * @param browser adds an MCP server that drives a headless browser
 * @param sandbox the kind that its sessions must run in
 * @param keepSandbox an agent's home in the sandbox lasts from session to session
 * @param workerSelector labels that the workers of the project's sessions must have
 * @param recovery the default for the project's sessions
 * @param onFailure the default for the project's sessions
 * @param allowHosts hosts that the project's sessions may reach through an egress proxy, besides
 *     the operator's hosts
 * @param verify the default for the project's sessions
 */
public record Project(
    String id,
    @Nullable Workspace workspace,
    @Nullable String instructions,
    List<Skill> skills,
    Map<String, Mcp> mcpServers,
    boolean browser,
    @Schema(values = {"host", "bubblewrap", "container"}) @Nullable String sandbox,
    boolean keepSandbox,
    Map<String, String> workerSelector,
    @Nullable Recovery recovery,
    @Nullable OnFailure onFailure,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> allowHosts,
    @Nullable Verify verify) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public Project(
      String id,
      @Nullable Workspace workspace,
      @Nullable String instructions,
      List<Skill> skills,
      Map<String, Mcp> mcpServers,
      boolean browser,
      @Nullable String sandbox,
      boolean keepSandbox,
      Map<String, String> workerSelector) {
    this(
        id,
        workspace,
        instructions,
        skills,
        mcpServers,
        browser,
        sandbox,
        keepSandbox,
        workerSelector,
        null,
        null,
        List.of(),
        null);
  }

  /**
   * A folder of text files.
   *
   * @param files the text of each file, by relative path. One of them must be {@code SKILL.md}.
   */
  public record Skill(String name, @Schema(required = true) Map<String, String> files) {}

  /**
   * An MCP server: a command with variables, or a URL with headers.
   *
   * @param env in a value, <code>${NAME}</code> stands for a secret of the project
   * @param headers their values may name secrets in the same way
   */
  public record Mcp(
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> command,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> env,
      @Nullable String url,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> headers) {
    /** Its variables or its headers. */
    public Map<String, String> values() {
      return url == null ? env : headers;
    }
  }
}
