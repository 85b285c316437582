/**
 * Reads the session log straight from Kafka, recalls its turns, and trims its head. Every call
 * blocks.
 */
@NullMarked
package dev.drover.platform.log;

import org.jspecify.annotations.NullMarked;
