/**
 * The local side of {@code drover exec} and {@code drover shell}. Output is copied on the command's
 * thread, and input on a thread of its own.
 */
@NullMarked
package dev.drover.launcher.shell;

import org.jspecify.annotations.NullMarked;
