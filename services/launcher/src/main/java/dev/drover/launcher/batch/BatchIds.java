package dev.drover.launcher.batch;

import dev.drover.client.BatchesClient;
import dev.drover.model.api.BatchPage;
import dev.drover.model.api.BatchView;
import dev.drover.model.internal.ErrorCode;
import java.util.HashSet;
import java.util.Set;

/** Finds a batch by the start of its id. */
final class BatchIds {
  static final String HELP = "The batch's id, or a unique start of it.";
  static final int PAGE = 100;

  /** {@code b_} and 24 hex digits. */
  private static final int FULL_ID_CHARS = 26;

  private BatchIds() {}

  /** The {@code b_} may be left out. */
  static String find(BatchesClient batches, String text) {
    String prefix = text.startsWith("b_") ? text : "b_" + text;
    if (prefix.length() >= FULL_ID_CHARS) {
      return prefix;
    }
    Set<String> matches = new HashSet<>();
    boolean more = !text.isEmpty();
    for (int offset = 0; more; offset += PAGE) {
      BatchPage page = batches.list(offset, PAGE);
      page.batches().stream()
          .map(BatchView::id)
          .filter(id -> id.startsWith(prefix))
          .forEach(matches::add);
      more = page.more();
    }
    if (matches.size() == 1) {
      return matches.iterator().next();
    }
    throw ErrorCode.BATCH_NOT_FOUND.exception(
        matches.isEmpty()
            ? "No batch's id starts with '" + text + "'. List them with: drover batches"
            : "Several batches' ids start with '" + text + "'. Type more of the id.");
  }
}
