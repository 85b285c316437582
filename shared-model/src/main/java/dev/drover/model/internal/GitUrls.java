package dev.drover.model.internal;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules for a URL that a worker fetches from, whether a user or a repository names it. */
public final class GitUrls {
  /** What {@link #isWellFormed} takes, in the words of an error. */
  public static final String FORMS =
      "an http, https, ssh or git URL, user@host:path, or a full path on the worker";

  private static final int MAX_CHARS = 4096;
  private static final Pattern LOGIN = Pattern.compile("(?i)https?://[^/]*@|\\w+://[^/@]*:[^/@]*@");
  private static final Pattern URL =
      Pattern.compile("((https?|ssh|git)://[\\w\\[]|(file://)?/|\\w[\\w.-]*@\\w[\\w.-]*:)\\P{Cc}*");

  private static final Pattern HTTP =
      Pattern.compile("(?i)(https?)://([^/?#@:\\[]+|\\[[^/?#@]+])(?::(\\d{1,5}))?(/[^?#]*)?");

  /** A server might read such a path as one that leaves the prefix. */
  private static final Pattern CLIMBS = Pattern.compile("(?i)/\\.\\.([/;]|$)|%2e|%2f|%5c|\\\\");

  private GitUrls() {}

  /** Whether it names a path on the worker. */
  public static boolean isLocal(String url) {
    return url.startsWith("/") || url.startsWith("file://");
  }

  public static boolean hasLogin(String url) {
    return LOGIN.matcher(url).lookingAt();
  }

  public static boolean isWellFormed(String url) {
    return url.length() <= MAX_CHARS && URL.matcher(url).matches();
  }

  /**
   * Whether {@code url} is {@code prefix} or lies under it: on the same scheme, host and port, and
   * by whole segments of the path. A repository's {@code .git} may be left out of either. Only http
   * and https URLs with no login count.
   */
  public static boolean covers(String prefix, String url) {
    Optional<String> start =
        normalized(prefix).map(text -> text.replaceFirst("(?<=[^/])(\\.git)/$", "/"));
    Optional<String> whole = normalized(url).filter(text -> !CLIMBS.matcher(text).find());
    return start.isPresent()
        && whole.isPresent()
        && (whole.get().startsWith(start.get())
            || whole.get().startsWith(start.get().replaceFirst("/$", ".git/")));
  }

  /** How many segments the path of an http or https URL has. */
  public static int depthOf(String url) {
    return normalized(url).map(text -> text.split("/", -1).length - 4).orElse(0);
  }

  /** With its port, in lower case up to the path, and with one slash at the end. */
  private static Optional<String> normalized(String url) {
    Matcher parts = HTTP.matcher(url);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String scheme = parts.group(1).toLowerCase(Locale.ROOT);
    return Optional.of(
        "%s://%s:%s%s/"
            .formatted(
                scheme,
                parts.group(2).toLowerCase(Locale.ROOT),
                Objects.requireNonNullElse(parts.group(3), scheme.equals("https") ? "443" : "80"),
                Objects.requireNonNullElse(parts.group(4), "").replaceFirst("/+$", "")));
  }
}
