package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sessions, newest first.
 *
 * @param next the cursor of the following page, if there is one
 * @param partial the list is filtered by text while the gateway is still building its search index,
 *     so sessions may be missing
 */
public record SessionPage(List<SessionView> sessions, @Nullable String next, boolean partial) {
  /** A page from which nothing is missing. */
  public SessionPage(List<SessionView> sessions, @Nullable String next) {
    this(sessions, next, false);
  }
}
