/**
 * Makes workspaces from a user's repository, and keeps that repository's other work out of their
 * checkpoints and sandboxes. Every call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.worktree;

import org.jspecify.annotations.NullMarked;
