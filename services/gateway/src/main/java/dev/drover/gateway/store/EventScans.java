package dev.drover.gateway.store;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.util.function.Predicate;

/** Walks through a session's events that are kept, for as long as the visitor wants more. */
public interface EventScans {
  /**
   * Those strictly between two cursors, oldest first.
   *
   * @param types asked again for each event, so a scan may narrow it as it goes
   */
  void forwards(
      long after, long before, Predicate<String> types, Predicate<PublishedEvent> visitor);

  /** Like {@link #forwards}, with the latest first. */
  void backwards(
      long after, long before, Predicate<String> types, Predicate<PublishedEvent> visitor);

  /** Whether a scan has failed at a stretch that cannot be read, so that what it gave is sound. */
  static boolean isUnreadable(DroverException failure) {
    return ErrorCode.HISTORY_MISSING.matches(failure)
        || ErrorCode.BLOB_STORE_ERROR.matches(failure);
  }
}
