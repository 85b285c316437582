package dev.drover.worker.workspace.git;

import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.config.WorkspaceSettings;
import dev.drover.platform.forge.AppTokens;
import dev.drover.platform.settings.GitCredentials;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses one session's login for each URL. Pure. */
public final class LoginChooser {
  private final String worker;
  private final GitIdentity identity;
  private final AppTokens appTokens;
  private final Map<String, WorkspaceSettings.Credential> configured;
  private final @Nullable String name;

  /**
   * @param configured the credentials in {@code drover.yaml}, which serve only a workspace that
   *     names one
   * @param name of the credential that the workspace names
   */
  public LoginChooser(
      String worker,
      GitIdentity identity,
      AppTokens appTokens,
      Map<String, WorkspaceSettings.Credential> configured,
      @Nullable String name) {
    this.worker = worker;
    this.identity = identity;
    this.appTokens = appTokens;
    this.configured = configured;
    this.name = name;
  }

  /** For the workspace's own repository, which a credential that it names must cover. */
  RemoteLogin forOrigin(String url) {
    RemoteLogin login = forUrl(url);
    if (name != null && login instanceof RemoteLogin.Anonymous none) {
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(none.reason());
    }
    return login;
  }

  RemoteLogin forUrl(String url) {
    List<RemoteLogin.Credential> candidates = candidates();
    return candidates.stream()
        .filter(credential -> GitUrls.covers(credential.url(), url))
        .map(RemoteLogin.class::cast)
        .findFirst()
        .orElseGet(() -> withoutCredential(url, candidates));
  }

  /** Whether the session must get nothing that the worker's machine can sign in with. */
  boolean forbidsMachine() {
    return identity.credentials().forbiddingTeam() != null;
  }

  private RemoteLogin withoutCredential(String url, List<RemoteLogin.Credential> candidates) {
    if (name != null) {
      return new RemoteLogin.Anonymous(
          "The credential '%s' is only for repositories under %s."
              .formatted(
                  name,
                  candidates.stream()
                      .map(RemoteLogin.Credential::url)
                      .distinct()
                      .collect(Collectors.joining(" or "))));
    }
    return forbidsMachine() && !GitUrls.isLocal(url)
        ? new RemoteLogin.Anonymous(
            "The team '%s' forbids the cluster's git logins, and no credential of the session's owner or project covers the URL."
                .formatted(identity.credentials().forbiddingTeam()))
        : RemoteLogin.MACHINE;
  }

  private List<RemoteLogin.Credential> candidates() {
    Stream<RemoteLogin.Credential> stored =
        identity.credentials().usable().stream()
            .map(secret -> RemoteLogin.Credential.stored(secret, identity.keys(), appTokens));
    if (name == null) {
      return stored.toList();
    }
    identity.credentials().checkAllowed(name);
    Stream<RemoteLogin.Credential> workers =
        Stream.ofNullable(forbidsMachine() ? null : configured.get(name))
            .map(login -> RemoteLogin.Credential.configured(name, login));
    List<RemoteLogin.Credential> named =
        Stream.concat(stored.filter(credential -> credential.name().equals(name)), workers)
            .toList();
    if (named.isEmpty()) {
      throw ErrorCode.UNKNOWN_CREDENTIAL.exception(
          "No git credential '%s' is stored for the session, and worker %s has none in workspaces.credentials. %s"
              .formatted(name, worker, GitCredentials.howToStore(name, "URL")));
    }
    return named;
  }
}
