/** Reads a live workspace as a person sees it, and compares it with its base. Every call blocks. */
@NullMarked
package dev.drover.worker.workspace.diff;

import org.jspecify.annotations.NullMarked;
