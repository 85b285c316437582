/**
 * Judges the log's records, reads a session's from Kafka and from its stretches, recalls its turns
 * and its outages, and trims its head. Every call that reads or trims blocks.
 */
@NullMarked
package dev.drover.platform.log;

import org.jspecify.annotations.NullMarked;
