package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.config.WorkspaceSettings;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which repositories a session may reach, and signs git in to them. A credential is given
 * only to a git that reads no settings that an agent can write, as a hook, a proxy or a rewritten
 * URL would hand it over.
 */
public final class Remotes {
  private static final String LOGIN_HELPER =
      "!f() { printf 'username=%s\\npassword=%s\\n' \"$DROVER_GIT_USER\" \"$DROVER_GIT_PASSWORD\"; }; f";

  private final String worker;
  private final Path workerDirectory;
  private final AllowedDirectories roots;
  private final Map<String, WorkspaceSettings.Credential> credentials;

  public Remotes(
      String worker,
      Path workerDirectory,
      AllowedDirectories roots,
      Map<String, WorkspaceSettings.Credential> credentials) {
    this.worker = worker;
    this.workerDirectory = workerDirectory.toAbsolutePath();
    this.roots = roots;
    this.credentials = credentials;
  }

  /**
   * A repository that a user has named. {@code git} is unconfined, and reads no agent's settings.
   */
  public Remote reach(Git git, String url, @Nullable String credential) {
    return new Remote(addressOf(url), credential, signedIn(git, url, credential));
  }

  /**
   * A repository that {@code parent} names, as that of a submodule. It gets the session's
   * credential if that covers it, and otherwise no login at all.
   */
  public Remote follow(Git git, Remote parent, String url, @Nullable String credential) {
    String address = checkedAddressOf(parent, url);
    return credential == null || covers(credential, url)
        ? new Remote(address, credential, signedIn(git, url, credential))
        : new Remote(address, null, signedOut(git, url, credential));
  }

  /** Likewise, for the LFS server that {@code parent} names, and a git that runs git-lfs. */
  public Remote followForLfs(Git git, Remote parent, String url, @Nullable String credential) {
    Remote server = follow(git, parent, url, credential);
    return new Remote(
        server.address(),
        server.credential(),
        server.credential() == null ? server.git() : signedInForLfs(git, url, credential));
  }

  /** Throws unless the credential, if there is one, covers the URL. */
  public Git signedIn(Git git, String url, @Nullable String name) {
    if (name == null) {
      return git;
    }
    WorkspaceSettings.Credential credential = credentialFor(url, name);
    String login =
        Base64.getEncoder()
            .encodeToString((credential.username() + ":" + credential.password()).getBytes(UTF_8));
    return isolated(
        git,
        Map.of(
            "http." + url + ".extraHeader",
            "Authorization: Basic " + login,
            "http.followRedirects",
            "false"));
  }

  /**
   * Like {@link #signedIn}, for git-lfs. An LFS server sends its clients on to other hosts, and
   * gives them headers of its own, so the login is offered only when the URL's own host asks for
   * one.
   */
  public Git signedInForLfs(Git git, String url, @Nullable String name) {
    if (name == null) {
      return git;
    }
    WorkspaceSettings.Credential credential = credentialFor(url, name);
    String host = url.replaceFirst("^(\\w+://[^/]*).*", "$1");
    return isolated(git, Map.of("credential." + host + ".helper", LOGIN_HELPER))
        .with("DROVER_GIT_USER", credential.username())
        .with("DROVER_GIT_PASSWORD", credential.password());
  }

  /**
   * For a URL that the session's credential does not cover. The worker's own logins stay out too.
   */
  private Git signedOut(Git git, String url, String credential) {
    if (!url.matches("(https?|git)://.*") && !Remote.isLocal(url)) {
      throw notCovered(credential);
    }
    return isolated(git, Map.of());
  }

  /** Runs a fetch. If it fails where the session's credential was held back, that is the cause. */
  public <T> T fetching(Remote remote, @Nullable String credential, Supplier<T> fetch) {
    try {
      return fetch.get();
    } catch (DroverException e) {
      if (credential == null || remote.credential() != null || !ErrorCode.GIT_FAILED.matches(e)) {
        throw e;
      }
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          notCovered(credential).getMessage() + " It was tried with none. " + e.getMessage(), e);
    }
  }

  private DroverException notCovered(String name) {
    return ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
        "The credential '%s' is only for repositories under %s."
            .formatted(name, named(name).url()));
  }

  /** What git is given: of a local repository, its real path, which must be under the roots. */
  private String addressOf(String url) {
    if (!Remote.isLocal(url)) {
      return url;
    }
    String path = url.replaceFirst("^file://", "");
    // As with git, the suffix of a bare repository may be left out.
    return roots
        .resolve(!roots.has(path) && roots.has(path + ".git") ? path + ".git" : path)
        .toString();
  }

  /** The gateway has checked the form of a user's URL, but nobody that of a repository's. */
  public String checkedAddressOf(Remote parent, String url) {
    if (GitUrls.hasLogin(url)) {
      throw ErrorCode.URL_NOT_ALLOWED.exception(
          "Its URL holds a login. Remove that, and give the session a credential.");
    }
    if (!GitUrls.isWellFormed(url)) {
      throw ErrorCode.URL_NOT_ALLOWED.exception("Its URL must be " + GitUrls.FORMS + ".");
    }
    if (Remote.isLocal(url) && !Remote.isLocal(parent.address()) && roots.allowsAny()) {
      throw ErrorCode.DIRECTORY_NOT_ALLOWED.exception(
          "A repository from elsewhere may name a path on worker %s only under workspaces.roots, which is not set."
              .formatted(worker));
    }
    String address = addressOf(url);
    if (isWorkersOwn(address) && !isWorkersOwn(parent.address())) {
      throw ErrorCode.DIRECTORY_NOT_ALLOWED.exception(
          "A repository may not name a path among the sessions' files on worker %s."
              .formatted(worker));
    }
    return address;
  }

  private boolean isWorkersOwn(String address) {
    return Remote.isLocal(address)
        && Path.of(address).startsWith(Confinement.real(workerDirectory));
  }

  private WorkspaceSettings.Credential credentialFor(String url, String name) {
    if (!covers(name, url)) {
      throw notCovered(name);
    }
    return named(name);
  }

  private WorkspaceSettings.Credential named(String name) {
    WorkspaceSettings.Credential credential = credentials.get(name);
    if (credential == null) {
      throw ErrorCode.UNKNOWN_CREDENTIAL.exception(
          "Worker %s has no git credential '%s'. Add it to workspaces.credentials."
              .formatted(worker, name));
    }
    return credential;
  }

  private boolean covers(String name, String url) {
    return (url + "/").startsWith(named(name).url().replaceFirst("/*$", "/"))
        && !url.matches("(?is).*(/\\.\\.(/|$)|%2e|%2f|\\\\).*");
  }

  /** With these settings, and without the user's own, or any helper that would keep a login. */
  private static Git isolated(Git git, Map<String, String> settings) {
    Git isolated =
        git.with("GIT_CONFIG_GLOBAL", "/dev/null")
            .with("GIT_ASKPASS", "")
            .with("GIT_CONFIG_COUNT", 0)
            .withSetting("credential.helper", "");
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      isolated = isolated.withSetting(setting.getKey(), setting.getValue());
    }
    return isolated;
  }
}
