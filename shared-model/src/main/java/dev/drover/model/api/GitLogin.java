package dev.drover.model.api;

import org.jspecify.annotations.Nullable;

/**
 * Makes a secret a git credential, which also serves the forge's API. The secret's value is the
 * password or the token, or a GitHub App's private key.
 *
 * @param url the credential is sent only to repositories under it
 * @param username by default {@code x-access-token}
 * @param forge the kind of forge. It is not needed for github.com, gitlab.com, gitea.com,
 *     codeberg.org or a GitHub App.
 * @param server the forge's home page, if that has a path, such as {@code https://example.com/git}
 * @param api where the forge has its API, if not in the usual place: on the host of {@code url}, or
 *     on {@code api.} and that host
 * @param app the credential is a GitHub App's, and its value is the private key in PEM
 */
public record GitLogin(
    String url,
    @Nullable String username,
    @Nullable ForgeKind forge,
    @Nullable String server,
    @Nullable String api,
    @Nullable GitHubApp app) {
  /** For a credential that names no user. */
  public static final String USUAL_USERNAME = "x-access-token";

  public GitLogin(String url, @Nullable String username) {
    this(url, username, null, null, null, null);
  }

  public GitLogin withForge(@Nullable ForgeKind kind) {
    return new GitLogin(url, username, kind, server, api, app);
  }

  public GitLogin withApp(GitHubApp owner) {
    return new GitLogin(url, username, forge, server, api, owner);
  }
}
