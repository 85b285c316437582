/**
 * Runs the jobs on sessions' workspaces, on threads of its own: one at a time for each session, and
 * reads beside them. The packages below do the work.
 */
@NullMarked
package dev.drover.worker.workspace;

import org.jspecify.annotations.NullMarked;
