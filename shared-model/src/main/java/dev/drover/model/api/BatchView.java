package dev.drover.model.api;

import dev.drover.model.event.Budget;
import dev.drover.model.usage.Totals;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A batch, its progress and its report.
 *
 * @param done nothing runs, and nothing will unless someone resumes or retries it
 * @param reason why the batch starts nothing more just now, or why it was cut short
 * @param agents the agents, as the request named them
 * @param counts how many of all the items have each status
 * @param usage what all the tasks have spent, including running tasks and retried tasks
 * @param items the items, in the order in which they were given. Only the reply to a {@code GET} of
 *     one batch has them.
 * @param more further items follow this page
 */
public record BatchView(
    String id,
    String title,
    String owner,
    Instant createdAt,
    Status status,
    boolean done,
    @Nullable String reason,
    List<String> agents,
    @Nullable BatchOrigin from,
    int concurrency,
    @Nullable Budget budget,
    @Nullable BatchPublication publish,
    BatchCounts counts,
    Totals usage,
    List<BatchItem> items,
    boolean more) {
  /** How far a batch has come. */
  public enum Status {
    RUNNING,
    /** Its trial is over, and the other items wait for a resume. */
    HELD,
    /** Every item has run, whatever came of it. */
    FINISHED,
    /** A person or its budget has cut it short. */
    CANCELLED;

    /** The name in JSON. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
