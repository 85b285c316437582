package dev.drover.gateway.replica;

import java.util.List;
import java.util.Map;

/**
 * One poll's records, folded.
 *
 * @param marks the last record read from each partition
 * @param replies the outcomes of records that a gateway waits for, by their reply header
 */
record Batch(
    long number,
    int bytes,
    List<Change> changes,
    List<Moment> moments,
    Map<Integer, Mark> marks,
    Map<String, Outcome> replies,
    int skipped) {}
