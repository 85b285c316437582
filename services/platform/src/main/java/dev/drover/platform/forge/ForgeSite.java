package dev.drover.platform.forge;

import dev.drover.model.api.ForgeKind;
import dev.drover.model.api.GitLogin;
import dev.drover.model.internal.GitUrls;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The forge that a git credential is for. Neither address ends in a slash.
 *
 * @param server its home page
 */
public record ForgeSite(ForgeKind kind, String server, String api) {
  private static final String GITHUB = "https://github.com";
  private static final Map<String, ForgeKind> PUBLIC =
      Map.of(
          GITHUB,
          ForgeKind.GITHUB,
          "https://gitlab.com",
          ForgeKind.GITLAB,
          "https://gitea.com",
          ForgeKind.GITEA,
          "https://codeberg.org",
          ForgeKind.GITEA);

  private static final Pattern ORIGIN = Pattern.compile("(?i)https?://[^/]+");
  private static final Pattern SEGMENT = Pattern.compile("(?!\\.\\.?$)[\\w.~+-]{1,255}");

  /** Empty if the credential does not say which kind of forge it is for. */
  public static Optional<ForgeSite> of(GitLogin login) {
    String server = serverOf(login);
    return Optional.ofNullable(login.app() != null ? ForgeKind.GITHUB : login.forge())
        .or(() -> Optional.ofNullable(PUBLIC.get(server)))
        .map(
            kind ->
                new ForgeSite(
                    kind,
                    server,
                    login.api() != null ? tidy(login.api()) : usualApi(kind, server)));
  }

  /** The home page of the credential's server, whether or not that is a forge. */
  public static String serverOf(GitLogin login) {
    return login.server() != null ? tidy(login.server()) : originOf(login.url());
  }

  public static String usualApi(ForgeKind kind, String server) {
    return switch (kind) {
      case GITHUB -> server.equals(GITHUB) ? "https://api.github.com" : server + "/api/v3";
      case GITLAB -> server + "/api/v4";
      case GITEA -> server + "/api/v1";
    };
  }

  /** Whether a credential for this URL needs no {@code forge}. */
  public static boolean isPublic(String url) {
    return PUBLIC.containsKey(originOf(url));
  }

  /** An http or https URL's scheme, host and any unusual port, in lower case. */
  public static String originOf(String url) {
    Matcher origin = ORIGIN.matcher(url);
    return origin.lookingAt()
        ? origin
            .group()
            .toLowerCase(Locale.ROOT)
            .replaceFirst("^(https:.*):443$|^(http:.*):80$", "$1$2")
        : "";
  }

  /** Of an http or https URL, in lower case. */
  public static String hostOf(String url) {
    return originOf(url).replaceFirst("^\\w+://", "").replaceFirst(":\\d+$", "");
  }

  /**
   * The path of the repository that a URL names, such as {@code acme/shop}. The URL may be that of
   * the repository's LFS server.
   */
  public Optional<String> repositoryAt(String url) {
    if (!GitUrls.covers(server, url)) {
      return Optional.empty();
    }
    // The URL splits into its scheme, nothing, its host, and then its path.
    List<String> path =
        Stream.of(url.replaceFirst("(\\.git)?(/info/lfs)?/*$", "").split("/", -1))
            .skip(3L + GitUrls.depthOf(server))
            .toList();
    boolean hasDepth = kind == ForgeKind.GITLAB ? path.size() >= 2 : path.size() == 2;
    return hasDepth && path.stream().allMatch(SEGMENT.asMatchPredicate())
        ? Optional.of(String.join("/", path))
        : Optional.empty();
  }

  private static String tidy(String url) {
    return originOf(url) + ORIGIN.matcher(url).replaceFirst("").replaceFirst("/+$", "");
  }
}
