/**
 * One session's directory on a worker's disk: its layout, and reading and editing its files. Every
 * call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.copy;

import org.jspecify.annotations.NullMarked;
