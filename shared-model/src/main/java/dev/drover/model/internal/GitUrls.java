package dev.drover.model.internal;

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
}
