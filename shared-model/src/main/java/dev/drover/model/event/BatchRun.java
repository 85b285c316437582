package dev.drover.model.event;

/**
 * One run of one item of a batch.
 *
 * @param id the batch's
 * @param item its index, from 0
 * @param run from 1, and one more at each retry
 */
public record BatchRun(String id, int item, int run) {}
