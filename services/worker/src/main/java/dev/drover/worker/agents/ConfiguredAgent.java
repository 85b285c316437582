package dev.drover.worker.agents;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.AgentModule;
import dev.drover.agent.LlmRule;
import dev.drover.agent.process.Environment;
import dev.drover.model.Ids;
import dev.drover.model.api.CredentialSource;
import dev.drover.model.json.Json;
import dev.drover.platform.settings.AgentCredentials;
import dev.drover.platform.settings.StoredSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One agent with the variables, secrets and credentials that it gets on this worker.
 *
 * @param type the agent whose CLI it runs: itself, unless it is a named instance
 * @param secrets the values among its variables that must not leave the worker, by name
 * @param bound its stored secrets that have hosts. Its variables hold their placeholders.
 * @param stray the names of those among its variables that look secret, and that it only inherits
 *     from the worker
 * @param credentials the files of its stored sign-in
 * @param signedInAs the agent for which the credentials are stored
 * @param identity changes with any of its settings and keys, and with a new sign-in
 * @param problem why it cannot be set up, and the fix
 * @param source whose key or sign-in it has
 * @param personal the names of its owner's variables and files
 */
public record ConfiguredAgent(
    AgentModule module,
    String type,
    Map<String, String> environment,
    Map<String, String> secrets,
    List<BoundSecret> bound,
    Set<String> stray,
    List<Credential> credentials,
    String signedInAs,
    String identity,
    @Nullable String problem,
    AgentUse use,
    CredentialSource source,
    Set<String> personal) {
  public AgentDescriptor descriptor() {
    return module.descriptor();
  }

  /** For a program that no proxy serves, to which a placeholder would be a wrong key. */
  public Map<String, String> environmentWithoutPlaceholders() {
    Map<String, String> variables = new HashMap<>(environment);
    bound.forEach(secret -> variables.values().removeIf(secret.placeholder()::equals));
    return variables;
  }

  /**
   * Whether a project's own secret of this name would be a second key, or replace a personal one.
   */
  public boolean outranks(String variable) {
    return personal.contains(variable)
        || (source == CredentialSource.PERSONAL
            && (variable.equals(LlmRule.KEY) || KeyVariables.of(descriptor()).contains(variable)));
  }

  /** The user whose own key or sign-in it has. */
  public @Nullable String keyOwner() {
    return source == CredentialSource.PERSONAL ? use.user() : null;
  }

  /** The home of the worker's user. */
  public Path home() {
    return Environment.homeIn(environment);
  }

  /** Blocks. The stored sign-in, or else that of the worker's user, which is the cluster's. */
  public List<Credential> currentCredentials() {
    return credentials.isEmpty() && source == CredentialSource.CLUSTER
        ? descriptor().profile().credentials().stream()
            .flatMap(path -> Credential.read(home(), path).stream())
            .toList()
        : credentials;
  }

  /**
   * A hash that is the same for agents of one type with the same variables, keys and sign-in. The
   * sign-in of a worker's own user counts as that worker's alone, and a person's or a project's as
   * theirs.
   */
  public String account(List<Credential> signIn, String worker) {
    Map<String, String> variables = new TreeMap<>(environment);
    bound.forEach(
        secret ->
            variables.replaceAll(
                (name, value) -> value.equals(secret.placeholder()) ? secret.value() : value));
    variables
        .keySet()
        .removeIf(
            name ->
                !descriptor().secrets().contains(name)
                    && !descriptor().environment().containsKey(name)
                    && !name.equals(LlmRule.KEY)
                    && !name.endsWith("BASE_URL"));
    String holder =
        switch (source) {
          case PERSONAL -> " of user " + use.user();
          case PROJECT -> " of project " + use.project();
          case CLUSTER, NONE -> "";
        };
    return Ids.digest(
        type + holder,
        Json.text(variables),
        Json.text(
            signIn.stream()
                .map(file -> file.setAt() == null ? worker : signedInAs + file.setAt())
                .toList()));
  }

  /** What is stored for this agent's owner and project. */
  public AgentCredentials credentialsIn(StoredSettings stored) {
    return AgentCredentials.of(stored, descriptor().id(), use().owner(), use().project());
  }

  /** Leaves out all that is secret. */
  @Override
  public String toString() {
    return descriptor().id();
  }
}
