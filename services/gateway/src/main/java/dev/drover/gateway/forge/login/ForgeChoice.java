package dev.drover.gateway.forge.login;

import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.Forges;
import dev.drover.gateway.forge.Repository;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.GitLogin;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.forge.ForgeSite;
import dev.drover.platform.settings.GitCredential;
import dev.drover.platform.settings.GitCredentials;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The credential for a repository's forge, chosen as a worker chooses one for a push. Pure. */
record ForgeChoice(GitCredential credential, ForgeSite site, Repository repository) {
  /** An ssh or git URL, or {@code user@host:path}. */
  private static final Pattern OTHER_PROTOCOL =
      Pattern.compile(
          "(?:(?:ssh|git)://(?:[^/@]*@)?([\\w.-]+|\\[[^/@]+])(?::\\d+)?/|[\\w.-]+@([\\w.-]+):/?)(.*)");

  private static final String FORGE_FLAG = " --forge github|gitlab|gitea";

  /** Throws a {@link DroverException} that says what to store. See {@link Forges#of}. */
  static ForgeChoice of(
      StoredSettings stored,
      String url,
      SessionOwner owner,
      @Nullable String project,
      @Nullable String name) {
    if (stored.isRemoved(owner.user())) {
      throw ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          "The user '%s' has been removed, so no credential is used for them."
              .formatted(owner.user()));
    }
    String address = url.replaceFirst("(?i)^(https?://)[^/]*@", "$1");
    if (ForgeSite.originOf(webAddress(address, null)).isEmpty()) {
      throw ForgeException.refused(
          "The repository is on no forge, as it has neither an http, an https nor an ssh URL.");
    }
    GitCredentials credentials = GitCredentials.of(stored, owner, project);
    credentials.checkAllowed(name);
    for (StoredSecret secret : credentials.usable()) {
      GitCredential credential = new GitCredential(secret);
      String web = webAddress(address, credential.login());
      if ((name == null || name.equals(secret.name().label()))
          && GitUrls.covers(credential.login().url(), web)) {
        return at(web, credential);
      }
    }
    throw noneCovers(webAddress(address, null), credentials, name);
  }

  /** An ssh URL has neither the port nor the path of its server's home page. */
  private static String webAddress(String url, @Nullable GitLogin login) {
    Matcher parts = OTHER_PROTOCOL.matcher(url);
    if (!parts.matches()) {
      return url;
    }
    String host =
        (parts.group(1) != null ? parts.group(1) : parts.group(2)).toLowerCase(Locale.ROOT);
    boolean isItsHost = login != null && ForgeSite.hostOf(login.url()).equals(host);
    return (login != null && isItsHost ? ForgeSite.serverOf(login) : "https://" + host)
        + "/"
        + parts.group(3);
  }

  private static ForgeChoice at(String url, GitCredential credential) {
    ForgeSite site =
        ForgeSite.of(credential.login())
            .orElseThrow(
                () ->
                    ForgeException.refused(
                        "The forge at %s may be GitHub, GitLab or Gitea, and %s does not say which. Set it again with: %s"
                            .formatted(
                                ForgeSite.originOf(url),
                                credential.description(),
                                commandFor(credential) + FORGE_FLAG)));
    String path =
        site.repositoryAt(url)
            .orElseThrow(
                () ->
                    ForgeException.refused(
                        "%s is not of the form %s/OWNER/REPOSITORY. If the forge's home page has a path, set %s again with --forge-home URL."
                            .formatted(shown(url), site.server(), credential.description())));
    return new ForgeChoice(credential, site, new Repository(site.server(), path));
  }

  private static DroverException noneCovers(
      String url, GitCredentials credentials, @Nullable String name) {
    String store =
        GitCredentials.howToStore(name == null ? "NAME" : name, ForgeSite.originOf(url))
            + (ForgeSite.isPublic(url) ? "" : FORGE_FLAG);
    if (name != null && credentials.has(name)) {
      return ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          "The git credential '%s' does not cover %s. %s".formatted(name, shown(url), store));
    }
    if (credentials.forbiddingTeam() != null) {
      return ErrorCode.CREDENTIAL_NOT_ALLOWED.exception(
          "The team '%s' forbids the cluster's git credentials, and none of the owner's or the project's covers %s. %s"
              .formatted(credentials.forbiddingTeam(), shown(url), store));
    }
    return ErrorCode.UNKNOWN_CREDENTIAL.exception(
        "The forge's API needs a stored git credential%s that covers %s. A worker's own logins do not serve it. %s"
            .formatted(name == null ? "" : " named '" + name + "'", shown(url), store));
  }

  private static String commandFor(GitCredential credential) {
    StoredSecret.Name name = credential.secret().name();
    GitLogin login = credential.login();
    return "drover git-credentials set "
        + name.label()
        + (name.owner() != null ? " --personal" : flag("project", name.project()))
        + flag("for", login.url())
        + flag("username", login.username());
  }

  private static String flag(String name, @Nullable String value) {
    if (value == null) {
      return "";
    }
    String word = value.matches("[\\w.:/@+-]+") ? value : "'" + value.replace("'", "'\\''") + "'";
    return " --" + name + " " + word;
  }

  /** A query might hold a login. */
  private static String shown(String url) {
    return Text.oneLine(url.replaceFirst("(?s)[?#].*", ""), 200);
  }
}
