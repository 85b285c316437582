/**
 * Turns a workspace into a commit on a branch and pushes it, or refuses with the reason. Every call
 * blocks.
 */
@NullMarked
package dev.drover.worker.workspace.publish;

import org.jspecify.annotations.NullMarked;
