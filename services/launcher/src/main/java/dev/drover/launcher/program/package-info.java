/**
 * What commands share as one process: its version, logs, trust and stdin, and how a failure becomes
 * a sentence and an exit code. Used on the main thread.
 */
@NullMarked
package dev.drover.launcher.program;

import org.jspecify.annotations.NullMarked;
