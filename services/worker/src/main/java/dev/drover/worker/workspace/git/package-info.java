/**
 * Runs git and other commands for a session, in its sandbox, and decides which directories and
 * remotes they may reach. Every call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.git;

import org.jspecify.annotations.NullMarked;
