package dev.drover.gateway.store;

import dev.drover.model.api.SessionState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which sessions to list, newest first.
 *
 * @param text part of the id or the title, or words of the transcript
 * @param below where the page before ended
 * @param reader only what this user owns, or what is shared with them
 * @param inBatch only the tasks of batches, or only the other sessions
 */
public record SessionFilter(
    @Nullable SessionState state,
    @Nullable String agent,
    Map<String, String> labels,
    @Nullable String text,
    @Nullable Place below,
    int limit,
    @Nullable String reader,
    @Nullable Boolean inBatch) {
  /** A session's place in that order, which is the same on every gateway. */
  public record Place(long createdAtMillis, String id) {}
}
