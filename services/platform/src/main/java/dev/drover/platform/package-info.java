/**
 * What each of the three services needs to run: an orderly start and end, repeated work, and the
 * metrics of its process. Safe on any thread.
 */
@NullMarked
package dev.drover.platform;

import org.jspecify.annotations.NullMarked;
