/**
 * Turns the files that differ into a patch or a list of changes, with git. A worker finds those
 * files in a workspace, and a gateway in a checkpoint. Every call blocks the thread that makes it.
 */
@NullMarked
package dev.drover.platform.diff;

import org.jspecify.annotations.NullMarked;
