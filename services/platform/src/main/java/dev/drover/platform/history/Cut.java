package dev.drover.platform.history;

import java.time.Instant;

/**
 * A snapshot of a partition, and the segment that ends at it. It is written last, and makes the
 * segment's other records count.
 *
 * @param offset all records below it are sealed
 * @param since states from cuts up to this offset are void: sealing began there, with every session
 * @param checksum the CRC32C of the value of the record just below it
 * @param earliestMillis the lowest timestamp of the segment's events, or -1
 * @param latestMillis the highest, or -1
 * @param recordBytes of the segment's values, uncompressed
 * @param sealedAt when this was written, which is all that two sealers write differently
 */
public record Cut(
    int v,
    long offset,
    long since,
    long checksum,
    long earliestMillis,
    long latestMillis,
    long recordBytes,
    Instant sealedAt) {}
