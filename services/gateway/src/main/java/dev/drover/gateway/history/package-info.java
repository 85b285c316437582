/**
 * Seals the log into the blob store, and trims both. {@link
 * dev.drover.gateway.history.SealingSchedule} decides when, on the event loop. All else blocks, on
 * the sealer's thread or on retention's.
 */
@NullMarked
package dev.drover.gateway.history;

import org.jspecify.annotations.NullMarked;
