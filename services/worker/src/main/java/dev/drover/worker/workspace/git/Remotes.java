package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.worker.redact.Secrets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * Decides which repositories one session may reach, and signs git in to them. A credential is given
 * only to a git that reads no settings that an agent can write, as a hook, a proxy or a rewritten
 * URL would hand it over.
 */
public final class Remotes {
  private static final String LOGIN_HELPER =
      "!f() { printf 'username=%s\\npassword=%s\\n' \"$DROVER_GIT_USER\" \"$DROVER_GIT_PASSWORD\"; }; f";

  /** Each can sign git in, or set something that does. */
  private static final List<String> MACHINE_LOGINS =
      List.of("GIT_CONFIG_PARAMETERS", "GIT_SSL_CERT", "GIT_SSL_KEY", "KRB5CCNAME");

  private final String worker;
  private final Path workerDirectory;
  private final AllowedDirectories roots;
  private final LoginChooser logins;

  public Remotes(
      String worker, Path workerDirectory, AllowedDirectories roots, LoginChooser logins) {
    this.worker = worker;
    this.workerDirectory = workerDirectory.toAbsolutePath();
    this.roots = roots;
    this.logins = logins;
  }

  /**
   * A repository that a user has named. {@code git} is unconfined, and reads no agent's settings.
   */
  public Remote reach(Git git, String url) {
    return signedIn(git, checkedSource(git, addressOf(url)), logins.forOrigin(url));
  }

  /**
   * A repository that {@code parent} names, as that of a submodule. It gets a credential only if
   * that covers it.
   */
  public Remote follow(Git git, Remote parent, String url) {
    return signedIn(
        git, checkedSource(git, checkedAddressOf(parent.address(), url)), logins.forUrl(url));
  }

  /** Likewise, for the LFS server that {@code parent} names, and a git that runs git-lfs. */
  public Remote followForLfs(Git git, Remote parent, String url) {
    return signedInForLfs(git, checkedAddressOf(parent.address(), url), logins.forUrl(url));
  }

  /**
   * The login for a push to this URL. Throws if the workspace names a credential that does not
   * cover it.
   */
  public RemoteLogin loginForPush(String url) {
    return logins.forOrigin(url.matches("(?i)https?://.*") ? Secrets.withoutLogins(url) : url);
  }

  /** Whether the session must get nothing that the worker's machine can sign in with. */
  public boolean forbidsMachine() {
    return logins.forbidsMachine();
  }

  public Remote signedIn(Git git, String address, RemoteLogin login) {
    if (login instanceof RemoteLogin.Credential credential) {
      String password = credential.password().apply(address);
      return new Remote(
          address,
          login,
          isolated(git)
              .hiding(secretsOf(credential, password))
              .withSetting(
                  "http." + address + ".extraHeader",
                  "Authorization: Basic " + encoded(credential, password))
              .withSetting("http.followRedirects", "false"));
    }
    if (login instanceof RemoteLogin.Anonymous none) {
      if (!address.matches("(https?|git)://.*") && !Remote.isLocal(address)) {
        throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
            none.reason() + " " + Remote.howToSignIn(address));
      }
      return new Remote(address, login, isolated(git));
    }
    return new Remote(address, login, git);
  }

  /**
   * Like {@link #signedIn}, for git-lfs. An LFS server sends its clients on to other hosts, and
   * gives them headers of its own, so the login is offered only when the URL's own host asks for
   * one.
   */
  public Remote signedInForLfs(Git git, String address, RemoteLogin login) {
    if (!(login instanceof RemoteLogin.Credential credential)) {
      return signedIn(git, address, login);
    }
    String password = credential.password().apply(address);
    String host = address.replaceFirst("^(\\w+://[^/]*).*", "$1");
    return new Remote(
        address,
        login,
        isolated(git)
            .hiding(secretsOf(credential, password))
            .withSetting("credential." + host + ".helper", LOGIN_HELPER)
            .with("DROVER_GIT_USER", credential.username())
            .with("DROVER_GIT_PASSWORD", password));
  }

  /** What git is given: of a local repository, its real path, which must be under the roots. */
  public String addressOf(String url) {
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
  public String checkedAddressOf(String parent, String url) {
    if (GitUrls.hasLogin(url)) {
      throw ErrorCode.URL_NOT_ALLOWED.exception(
          "Its URL holds a login. Remove that, and give the session a credential.");
    }
    if (!GitUrls.isWellFormed(url)) {
      throw ErrorCode.URL_NOT_ALLOWED.exception("Its URL must be " + GitUrls.FORMS + ".");
    }
    if (Remote.isLocal(url) && !Remote.isLocal(parent) && roots.allowsAny()) {
      throw ErrorCode.DIRECTORY_NOT_ALLOWED.exception(
          "A repository from elsewhere may name a path on worker %s only under workspaces.roots, which is not set."
              .formatted(worker));
    }
    String address = addressOf(url);
    if (isWorkersOwn(address) && !isWorkersOwn(parent)) {
      throw ErrorCode.DIRECTORY_NOT_ALLOWED.exception(
          "A repository may not name a path among the sessions' files on worker %s."
              .formatted(worker));
    }
    return address;
  }

  /** A local repository's {@code .git} can be a file or a link that names another. */
  private String checkedSource(Git git, String address) {
    if (Remote.isLocal(address)) {
      git.at(Path.of(address))
          .ask("rev-parse", "--path-format=absolute", "--git-common-dir")
          .map(Path::of)
          .ifPresent(roots::checkNotPrivate);
    }
    return address;
  }

  private boolean isWorkersOwn(String address) {
    return Remote.isLocal(address)
        && Path.of(address).startsWith(Confinement.real(workerDirectory));
  }

  /**
   * Without the user's own settings and {@code .netrc}, and without any helper that would keep a
   * login.
   */
  private Git isolated(Git git) {
    // The system's settings name its proxy and its authorities, but can hold a login too.
    Git base =
        logins.forbidsMachine() ? git.with("GIT_CONFIG_NOSYSTEM", 1).without(MACHINE_LOGINS) : git;
    return base.withoutUsersSettings()
        .with("NETRC", "/dev/null")
        .with("GIT_ASKPASS", "")
        .with("GIT_CONFIG_COUNT", 0)
        .withSetting("credential.helper", "");
  }

  private static Secrets secretsOf(RemoteLogin.Credential credential, String password) {
    return Secrets.of(Map.of("password", password, "header", encoded(credential, password)));
  }

  private static String encoded(RemoteLogin.Credential credential, String password) {
    return Base64.getEncoder()
        .encodeToString((credential.username() + ":" + password).getBytes(UTF_8));
  }
}
