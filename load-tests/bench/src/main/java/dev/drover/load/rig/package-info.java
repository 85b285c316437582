/**
 * Starts the processes that a work measures, and reads what they cost from Linux. Used on the main
 * thread.
 */
@NullMarked
package dev.drover.load.rig;

import org.jspecify.annotations.NullMarked;
