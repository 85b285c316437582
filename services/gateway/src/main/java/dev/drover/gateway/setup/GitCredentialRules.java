package dev.drover.gateway.setup;

import dev.drover.gateway.api.Problem;
import dev.drover.model.api.ForgeKind;
import dev.drover.model.api.GitHubApp;
import dev.drover.model.api.GitLogin;
import dev.drover.model.api.NewSecret;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.forge.AppKey;
import dev.drover.platform.forge.ForgeSite;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/** What a new git credential must look like. No refusal quotes its value. Pure. */
final class GitCredentialRules {
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");
  private static final Pattern URL =
      Pattern.compile("https?://[\\w.:\\[\\]-]{1,260}(/[!-~&&[^?#\\\\]]{0,1000})?");
  private static final Pattern USERNAME = Pattern.compile("[^\\p{Cntrl}:]{1,256}");
  private static final Pattern APP_ID = Pattern.compile("[1-9]\\d{0,17}|Iv[\\w.]{1,40}");

  private static final int MAX_TOKEN_CHARS = 8192;

  private GitCredentialRules() {}

  static void check(NewSecret asked, GitLogin git) {
    if (asked.agent() != null || asked.plain() || asked.clearHosts() || !asked.hosts().isEmpty()) {
      throw Problem.invalid(
          "A git credential serves every agent, is never shown, and goes only to its 'url'. Leave out 'agent', 'plain' and 'hosts'.");
    }
    if (!NAME.matcher(asked.name()).matches()) {
      throw Problem.invalid(
          "A git credential's name is up to 64 letters, digits, '.', '-' and '_'.");
    }
    if (!isUrl(git.url())) {
      throw Problem.invalid(
          "A git credential's 'url' is http or https, with no login, query or space in it, such as https://github.com/acme.");
    }
    if (git.username() != null && !USERNAME.matcher(git.username()).matches()) {
      throw Problem.invalid(
          "A git credential's 'username' is one line of at most 256 characters, with no ':'.");
    }
    checkForge(git);
    if (git.app() != null) {
      checkApp(git, git.app());
      AppKey.parse(asked.value());
    } else {
      checkToken(asked.value());
    }
  }

  /** Whether it says something of its forge, which an earlier gateway would drop. */
  static boolean describesForge(GitLogin git) {
    return !git.equals(new GitLogin(git.url(), git.username()));
  }

  private static void checkToken(String value) {
    if (AppKey.looksLikeOne(value)) {
      throw Problem.invalid(
          "That is a key, and no password or token. For a GitHub App's key, give the App's id too.");
    }
    if (value.isBlank()
        || value.length() > MAX_TOKEN_CHARS
        || value.chars().anyMatch(c -> Character.isISOControl(c) || c == '\uFEFF')) {
      throw Problem.invalid(
          "A git password or token is one line of 1 to %d characters, with no line ending or byte order mark."
              .formatted(MAX_TOKEN_CHARS));
    }
  }

  private static void checkForge(GitLogin git) {
    String server = git.server();
    if (server != null && !(isUrl(server) && GitUrls.covers(server, git.url()))) {
      throw Problem.invalid(
          "A git credential's 'server' is the forge's home page, with which its 'url' begins, such as https://example.com/git.");
    }
    if (git.api() != null && !(isUrl(git.api()) && mayGetToken(git.api(), git.url()))) {
      throw Problem.invalid(
          "A git credential's 'api' gets its token, so it must be a URL on %s or api.%<s, and https if 'url' is."
              .formatted(ForgeSite.hostOf(git.url())));
    }
    if (!describesForge(git)) {
      return;
    }
    ForgeSite site =
        ForgeSite.of(git)
            .orElseThrow(
                () ->
                    Problem.invalid(
                        "With 'server' or 'api', give 'forge': github, gitlab or gitea."));
    if (!canBeRequested(site.api())) {
      throw Problem.invalid(
          "The forge's API would be at %s, which is no valid URL. A host's name has only letters, digits, '.' and '-'."
              .formatted(site.api()));
    }
  }

  private static boolean mayGetToken(String api, String url) {
    String host = ForgeSite.hostOf(url);
    return (ForgeSite.hostOf(api).equals(host) || ForgeSite.hostOf(api).equals("api." + host))
        && (api.startsWith("https:") || !url.startsWith("https:"));
  }

  private static void checkApp(GitLogin git, GitHubApp app) {
    if (git.forge() != null && git.forge() != ForgeKind.GITHUB) {
      throw Problem.invalid("Only GitHub has Apps. Leave out 'forge', or give a token instead.");
    }
    if (git.username() != null && !git.username().equals(GitLogin.USUAL_USERNAME)) {
      throw Problem.invalid("A GitHub App has no 'username'. Leave it out.");
    }
    if (!APP_ID.matcher(app.id()).matches()) {
      throw Problem.invalid(
          "A GitHub App's 'id' is the App ID on its settings page, which is a number, or the client ID, which begins with Iv.");
    }
    if (app.installation() != null && app.installation() < 1) {
      throw Problem.invalid(
          "A GitHub App's 'installation' is the number that ends the address of the installation's page. Leave it out, and GitHub is asked.");
    }
  }

  private static boolean isUrl(String url) {
    return URL.matcher(url).matches() && GitUrls.covers(url, url);
  }

  private static boolean canBeRequested(String url) {
    try {
      URI parsed = new URI(url);
      return parsed.getHost() != null && parsed.getPort() <= 65535;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
