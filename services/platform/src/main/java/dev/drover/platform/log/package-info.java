/**
 * Judges the log's records, reads a session's from Kafka and from its stretches, recalls its turns,
 * and trims its head. Every call blocks.
 */
@NullMarked
package dev.drover.platform.log;

import org.jspecify.annotations.NullMarked;
