/**
 * {@code drover pull}: puts a session's commits, files and conversation on the user's machine. An
 * agent wrote all that comes in, so none of it is trusted or run. Every call blocks.
 */
@NullMarked
package dev.drover.launcher.pull;

import org.jspecify.annotations.NullMarked;
