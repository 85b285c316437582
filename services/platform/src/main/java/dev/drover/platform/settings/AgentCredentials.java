package dev.drover.platform.settings;

import dev.drover.model.api.CredentialSource;
import dev.drover.model.api.Team;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a session's owner and its project have stored for its agent, and so whose key or sign-in it
 * uses. Gateways and workers both decide with it.
 *
 * <p>A method's {@code keys} are the variables that may hold the agent's key.
 *
 * @param forbiddingTeam forbids the session the cluster's credentials
 */
public record AgentCredentials(
    List<StoredSecret> personal, List<StoredSecret> ofProject, @Nullable String forbiddingTeam) {
  /** Those of a session that has only the cluster's. */
  public static final AgentCredentials CLUSTER = new AgentCredentials(List.of(), List.of(), null);

  /** Not even the cluster's. */
  public static final AgentCredentials NONE = new AgentCredentials(List.of(), List.of(), "");

  /** It is a key to every agent. */
  private static final String GENERIC_KEY = "LLM_API_KEY";

  public static AgentCredentials of(
      StoredSettings stored, String agent, @Nullable SessionOwner owner, @Nullable String project) {
    List<StoredSecret> scoped = stored.scopedSecretsOf(agent);
    return new AgentCredentials(
        scoped.stream()
            .filter(secret -> owner != null && owner.user().equals(secret.name().owner()))
            .toList(),
        scoped.stream()
            .filter(secret -> project != null && project.equals(secret.name().project()))
            .toList(),
        Optional.ofNullable(owner)
            .flatMap(stored.teams()::forbiddingClusterCredentials)
            .map(Team::id)
            .orElse(null));
  }

  public CredentialSource source(List<String> keys) {
    if (personal.stream().anyMatch(secret -> signsIn(secret, keys))) {
      return CredentialSource.PERSONAL;
    }
    if (ofProject.stream().anyMatch(secret -> signsIn(secret, keys))) {
      return CredentialSource.PROJECT;
    }
    return forbiddingTeam == null ? CredentialSource.CLUSTER : CredentialSource.NONE;
  }

  /**
   * Those that the session gets. The project's key is left out if the owner has any of their own.
   */
  public List<StoredSecret> secrets(List<String> keys) {
    boolean ownerSignsIn = source(keys) == CredentialSource.PERSONAL;
    Set<String> taken =
        personal.stream().map(secret -> secret.name().label()).collect(Collectors.toSet());
    return Stream.concat(
            personal.stream(),
            ofProject.stream()
                .filter(
                    secret ->
                        !taken.contains(secret.name().label())
                            && !(ownerSignsIn && signsIn(secret, keys))))
        .toList();
  }

  /** Why a session that has {@link CredentialSource#NONE} cannot run, and the fix. */
  public String refusalOf(String agent) {
    return "The team '%s' forbids the cluster's credentials, and neither the session's owner nor its project has a key for '%s'. %s"
        .formatted(forbiddingTeam, agent, howToStore(agent));
  }

  /** The sentence that ends a refusal. */
  public static String howToStore(String agent) {
    return "To use your own key or sign-in: drover agents login " + agent + " --personal";
  }

  /** A token for one of the agent's tools does not. If the agent names no key, any may be one. */
  private static boolean signsIn(StoredSecret secret, List<String> keys) {
    String label = secret.name().label();
    return secret.name().file()
        || keys.isEmpty()
        || keys.contains(label)
        || label.equals(GENERIC_KEY);
  }
}
