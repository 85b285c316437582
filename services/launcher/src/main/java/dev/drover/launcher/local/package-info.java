/**
 * Runs git and finds programs on the user's own machine, for {@code drover pull} and {@code drover
 * import}. Every call blocks.
 */
@NullMarked
package dev.drover.launcher.local;

import org.jspecify.annotations.NullMarked;
