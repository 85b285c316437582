package dev.drover.worker.workspace.git;

import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.disk.FileNames;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A repository that has passed the checks of {@link Remotes}.
 *
 * @param address what git is given for it
 * @param credential the name of the one that {@code git} is signed in with
 */
public record Remote(String address, @Nullable String credential, Git git) {
  public static boolean isLocal(String url) {
    return GitUrls.isLocal(url);
  }

  /** Names what is kept of it. Sessions with different credentials share nothing. */
  public String key() {
    return Ids.digest(address, Objects.toString(credential, ""));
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
                  credential == null
                      ? "give a credential if it is private"
                      : "that the credential '" + credential + "' may read it",
                  e.getMessage()),
          e);
    }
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
