package dev.drover.model.api;

/**
 * How many items of a batch have each status.
 *
 * @param running those that have a task which is not over, or are being published
 */
public record BatchCounts(
    int total, int queued, int held, int running, int succeeded, int failed, int cancelled) {}
