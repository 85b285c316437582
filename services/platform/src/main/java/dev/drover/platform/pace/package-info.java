/**
 * How often the timers of one process fire: always at their own intervals, or seldom and together
 * while the process is at rest. The pace has one thread, and each round runs on its owner's.
 */
@NullMarked
package dev.drover.platform.pace;

import org.jspecify.annotations.NullMarked;
