package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent comes from.
 *
 * @param origin {@code built-in}, {@code plugin}, {@code file}, {@code registry} or {@code api}
 * @param auth how it signs in: {@code none}, {@code api-key}, {@code device-code}, {@code
 *     paste-code} or {@code external}
 * @param verified how its entry was checked
 * @param type the agent that this one is a named instance of
 * @param path the directory that its sessions work in, unless they name another
 * @param className another name for a plugin's agent
 * @param scopes {@code host} if it runs outside a project, and {@code project} if it runs in one
 * @param keys the variables that may hold its key, the preferred one first
 * @param install the command that Drover installs it with, if Drover can
 */
public record AgentAbout(
    String origin,
    String auth,
    @Nullable String homepage,
    @Nullable String verified,
    @Nullable String type,
    @Nullable String path,
    @Nullable String className,
    List<String> scopes,
    List<String> keys,
    @Nullable String install) {
  /** The origin of an instance that was made, and can be removed, through the API. */
  public static final String API = "api";

  /** The origin of an agent that was installed from the remote registry. */
  public static final String REGISTRY = "registry";

  /** An agent in a configuration file, of which nothing more is known. */
  public static final AgentAbout PLAIN =
      new AgentAbout(
          "file",
          "none",
          null,
          null,
          null,
          null,
          null,
          List.of("host", "project"),
          List.of(),
          null);
}
