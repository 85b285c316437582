/**
 * Batches and races: their records, what follows from those, and the running of their tasks. It
 * lives on the event loop.
 */
@NullMarked
package dev.drover.gateway.batches;

import org.jspecify.annotations.NullMarked;
