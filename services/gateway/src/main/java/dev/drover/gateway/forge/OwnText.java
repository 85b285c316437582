package dev.drover.gateway.forge;

import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Marks what Drover writes on a forge with a last line that no page shows. The author does not
 * tell, as a token may be that of a person who comments too.
 */
public final class OwnText {
  private static final Pattern MARK =
      Pattern.compile("(?:\\A|\\n)<!-- drover:([\\w./-]{1,200}) -->\\s*\\z");

  private OwnText() {}

  /** The key says what the text is for, in letters, digits and {@code _./-}. */
  public static String marked(String text, String key) {
    return text.stripTrailing() + "\n\n<!-- drover:" + key + " -->";
  }

  /** A quotation of Drover's text has none, as its lines begin with {@code >}. */
  public static Optional<String> keyOf(String text) {
    Matcher mark = MARK.matcher(text);
    return mark.find() ? Optional.of(mark.group(1)) : Optional.empty();
  }

  /**
   * Comments, unless Drover has done so under this key. If two gateways do it at once, the later
   * comment is deleted.
   */
  public static Future<Void> commentOnce(Forge forge, Subject subject, String key, String text) {
    return commentsUnder(key, forge, subject)
        .compose(
            earlier ->
                earlier.isEmpty()
                    ? forge
                        .comment(subject, marked(text, key))
                        .compose(posted -> commentsUnder(key, forge, subject))
                    : Future.succeededFuture(earlier))
        .compose(
            all ->
                Future.all(all.stream().skip(1).map(twin -> forge.delete(subject, twin)).toList()))
        .mapEmpty();
  }

  /** Anyone can type a mark, so only the credential's own comments count. */
  private static Future<List<Comment>> commentsUnder(String key, Forge forge, Subject subject) {
    return forge
        .self()
        .compose(
            self ->
                forge
                    .comments(subject)
                    .map(
                        all ->
                            all.stream()
                                .filter(comment -> comment.author().id() == self.id())
                                .filter(comment -> keyOf(comment.text()).equals(Optional.of(key)))
                                .toList()));
  }
}
