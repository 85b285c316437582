/**
 * Keeps a sandbox that works in a user's own directory from the hooks and settings of the
 * repositories there. It blocks, and runs on the thread that is about to start a process.
 */
@NullMarked
package dev.drover.worker.workspace.guard;

import org.jspecify.annotations.NullMarked;
