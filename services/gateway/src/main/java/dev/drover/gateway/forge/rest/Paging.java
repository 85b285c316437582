package dev.drover.gateway.forge.rest;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the next page of a list. */
final class Paging {
  /** The most that GitHub and GitLab put on a page. */
  static final int SIZE = 100;

  private static final Pattern NEXT =
      Pattern.compile("<[^<>?]*+\\?([\\w%&=+.:/,~*-]*+)>\\s*+;\\s*+rel=\"?next\\b");

  private Paging() {}

  /** Whether it names a next page. */
  static boolean hasLink(Answer answer) {
    return link(answer).find();
  }

  /**
   * Takes only the query of a {@code Link}, so the token never goes to a host that an answer has
   * named. A server behind a proxy often names the wrong one.
   *
   * @param first the URL of the first page, which has a query
   * @param pages how many have been read
   * @param items how many they have had
   */
  static Optional<String> next(String first, Answer answer, int pages, int items) {
    Matcher link = link(answer);
    if (link.find()) {
      return Optional.of(first.substring(0, first.indexOf('?') + 1) + link.group(1));
    }
    // Gitea has no Link for reviews and statuses.
    return answer
        .number("X-Total-Count")
        .filter(total -> total > items)
        .map(total -> first + "&page=" + (pages + 1));
  }

  private static Matcher link(Answer answer) {
    return NEXT.matcher(String.join(",", answer.headers().allValues("Link")));
  }
}
