/**
 * Runs a session's check in its workspace, and compares its protected paths with its start. It
 * blocks, and runs as a job on the workspace.
 */
@NullMarked
package dev.drover.worker.check;

import org.jspecify.annotations.NullMarked;
