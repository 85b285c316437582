package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.WorkspaceSettings;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Clones and signs in. A credential is given only to a git that reads no settings that an agent can
 * write, as a hook, a proxy or a rewritten URL would hand it over.
 */
final class Remotes {
  private final String worker;
  private final AllowedDirectories roots;
  private final Map<String, WorkspaceSettings.Credential> credentials;

  Remotes(
      String worker,
      AllowedDirectories roots,
      Map<String, WorkspaceSettings.Credential> credentials) {
    this.worker = worker;
    this.roots = roots;
    this.credentials = credentials;
  }

  /** Checks nothing out: that can run filters, and needs no credential. */
  void cloneInto(Git target, String url, @Nullable String credential) {
    String local = url.replaceFirst("^file://", "");
    String source = local.startsWith("/") ? roots.resolve(local).toString() : url;
    // Through a hard link, a sandboxed agent could change the objects of the original.
    String links = target.isConfined() ? "--no-hardlinks" : "--hardlinks";
    signedIn(target.unconfinedAt(target.directory()), url, credential)
        .run("clone", "--quiet", "--no-checkout", links, "--", source, ".");
  }

  Git signedIn(Git git, String url, @Nullable String name) {
    if (name == null) {
      return git;
    }
    WorkspaceSettings.Credential credential = credentials.get(name);
    if (credential == null) {
      throw ErrorCode.UNKNOWN_CREDENTIAL.exception(
          "Worker %s has no git credential '%s'. Add it to workspaces.credentials."
              .formatted(worker, name));
    }
    if (!covers(credential.url(), url)) {
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          "The credential '%s' is only for repositories under %s."
              .formatted(name, credential.url()));
    }
    String login =
        Base64.getEncoder()
            .encodeToString((credential.username() + ":" + credential.password()).getBytes(UTF_8));
    return git.with("GIT_CONFIG_GLOBAL", "/dev/null")
        .with("GIT_CONFIG_COUNT", 2)
        .with("GIT_CONFIG_KEY_0", "http.extraHeader")
        .with("GIT_CONFIG_VALUE_0", "Authorization: Basic " + login)
        .with("GIT_CONFIG_KEY_1", "http.followRedirects")
        .with("GIT_CONFIG_VALUE_1", false);
  }

  private static boolean covers(String prefix, String url) {
    return (url + "/").startsWith(prefix.replaceFirst("/*$", "/"))
        && !url.matches("(?is).*(/\\.\\.(/|$)|%2e|%2f|\\\\).*");
  }
}
