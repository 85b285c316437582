package dev.drover.model.event;

/**
 * One run of one item of a batch.
 *
 * @param id the batch's id
 * @param item the item's index, from 0
 * @param run 1 for the first run, and one more for each retry
 */
public record BatchRun(String id, int item, int run) {
  /** The label that repeats the batch's id, so that any filter by labels finds its tasks. */
  public static final String LABEL = "drover.batch";
}
