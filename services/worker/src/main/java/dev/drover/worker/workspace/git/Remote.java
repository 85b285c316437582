package dev.drover.worker.workspace.git;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.disk.FileNames;
import dev.drover.platform.settings.GitCredentials;
import dev.drover.worker.redact.Secrets;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A repository that has passed the checks of {@link Remotes}.
 *
 * @param address what git is given for it
 * @param login what {@code git} is signed in with
 */
public record Remote(String address, RemoteLogin login, Git git) {
  /**
   * What git, git-lfs and ssh say when a remote does not admit them. A forge says that a private
   * repository is not there.
   */
  private static final Pattern NOT_ADMITTED =
      Pattern.compile(
          "(?i)authenticat|authoriz|could not read (Username|Password)|credentials for|denied|repository .*not found|(error:|answered|HTTP) 40[134]");

  private static final Pattern SITE = Pattern.compile("(?i)https?://[^/]+");

  public Remote with(Git other) {
    return new Remote(address, login, other);
  }

  public static boolean isLocal(String url) {
    return GitUrls.isLocal(url);
  }

  /** Names what is kept of it. Sessions with different credentials share nothing. */
  public String key() {
    return Ids.digest(address, login.id());
  }

  /** Asks the repository, and so proves that the session may read it. */
  public RemoteRefs refs() {
    try {
      // No repository around the directory is to lend its settings.
      return RemoteRefs.parse(
          FileNames.decode(
              git.with("GIT_DIR", "/dev/null")
                  .bytes(
                      "ls-remote",
                      "--symref",
                      "--",
                      address,
                      "HEAD",
                      "refs/heads/*",
                      "refs/tags/*")));
    } catch (DroverException e) {
      if (!ErrorCode.GIT_FAILED.matches(e)) {
        throw e;
      }
      throw ErrorCode.GIT_FAILED.exception(
          "Cannot read a repository at %s. Check the URL, and %s. %s"
              .formatted(
                  address,
                  login instanceof RemoteLogin.Credential
                      ? "that " + login.description() + " may read it"
                      : "give a credential if it is private",
                  e.getMessage()),
          e);
    }
  }

  /**
   * Runs a fetch or a push. If the remote does not admit it, the error says what was tried, and
   * what to do.
   */
  public <T> T explaining(Supplier<T> work) {
    try {
      return work.get();
    } catch (DroverException e) {
      String message = String.valueOf(e.getMessage()).strip();
      if (!ErrorCode.GIT_FAILED.matches(e)
          || isLocal(address)
          || !NOT_ADMITTED.matcher(message).find()) {
        throw e;
      }
      String explained =
          "%s. The remote did not admit it. It was tried with %s. %s"
              .formatted(
                  message.replaceFirst("\\.$", ""), login.description(), howToSignIn(address));
      throw login instanceof RemoteLogin.Anonymous none
          ? ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(none.reason() + " " + explained, e)
          : ErrorCode.GIT_FAILED.exception(explained, e);
    }
  }

  /** A sentence for a user whom the remote at this URL does not admit. */
  static String howToSignIn(String url) {
    Matcher site = SITE.matcher(Secrets.withoutLogins(url));
    return site.lookingAt()
        ? GitCredentials.howToStore("NAME", site.group())
        : "A credential needs the repository's https URL. "
            + GitCredentials.howToStore("NAME", "URL");
  }

  /** A submodule's URL that begins with {@code ./} or {@code ../} is relative to this one. */
  public String resolve(String url) {
    if (!url.startsWith("./") && !url.startsWith("../")) {
      return url;
    }
    String base = address.replaceFirst("/*$", "/");
    String rest = url;
    while (rest.startsWith("./") || rest.startsWith("../")) {
      if (rest.startsWith("../")) {
        base = base.replaceFirst("[^/:]+/$", "");
      }
      rest = rest.substring(rest.indexOf('/') + 1);
    }
    return (base + rest).replaceFirst("/$", "");
  }
}
