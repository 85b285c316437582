package dev.drover.model.event;

/**
 * One run of one item of a batch.
 *
 * @param id the batch's
 * @param item its index, from 0
 * @param run from 1, and one more at each retry
 */
public record BatchRun(String id, int item, int run) {
  /** The label that repeats the batch's id, so that any filter by labels finds its tasks. */
  public static final String LABEL = "drover.batch";
}
