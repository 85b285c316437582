package dev.drover.model.api;

/**
 * How many items of a batch have each status.
 *
 * @param running items whose task is not over, or that are being published
 */
public record BatchCounts(
    int total, int queued, int held, int running, int succeeded, int failed, int cancelled) {}
