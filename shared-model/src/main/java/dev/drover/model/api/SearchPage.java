package dev.drover.model.api;

import dev.drover.model.SessionId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The events that a search has found.
 *
 * @param hits the latest first
 * @param partial the gateway is still building its search index, so hits may be missing
 */
public record SearchPage(List<Hit> hits, boolean more, boolean partial) {
  /** The result of a search of the whole index. */
  public SearchPage(List<Hit> hits, boolean more) {
    this(hits, more, false);
  }

  /**
   * One event, and its text around the match.
   *
   * @param title the session's title
   */
  public record Hit(
      SessionId session,
      long seq,
      String type,
      Instant time,
      @Nullable String title,
      String snippet) {}
}
