/**
 * Brings origin's branches into a session's workspace, leaves conflicts for its agent, and keeps
 * the result until a checkpoint has it. Every call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.merge;

import org.jspecify.annotations.NullMarked;
