package dev.drover.gateway.forge.rest;

import dev.drover.model.Text;
import java.util.regex.Pattern;

/** Fits what Drover writes to what forges take. */
final class Posted {
  /** GitLab and Gitea take 255 characters, with a draft's prefix. */
  private static final int MAX_TITLE = 240;

  /** GitHub takes 65,536. */
  private static final int MAX_BODY = 65_000;

  private static final int KEPT_END = 2_000;

  private static final Pattern QUICK_ACTION =
      Pattern.compile("^(\\h*+)/(?=\\w++(?:\\s|$))", Pattern.MULTILINE);
  private static final Pattern ESCAPED_ACTION =
      Pattern.compile("^(\\h*+)\\\\/(?=\\w++(?:\\s|$))", Pattern.MULTILINE);

  private Posted() {}

  static String title(String title) {
    return Text.oneLine(title, MAX_TITLE);
  }

  /** Cuts the middle, since the end has Drover's mark. */
  static String body(String body) {
    return body.length() <= MAX_BODY
        ? body
        : Text.abbreviate(body, MAX_BODY - KEPT_END - 2) + "\n\n" + Text.tail(body, KEPT_END);
  }

  /**
   * GitLab runs a line such as {@code /merge} as a command. This escapes the slash, which Markdown
   * shows the same. GitLab drops carriage returns before it looks, so this does too.
   */
  static String withoutQuickActions(String text) {
    return QUICK_ACTION.matcher(text.replace("\r", "")).replaceAll("$1\\\\/");
  }

  /** Undoes {@link #withoutQuickActions}. */
  static String unescaped(String text) {
    return ESCAPED_ACTION.matcher(text).replaceAll("$1/");
  }
}
