/**
 * Brings origin's branches into a session's workspace or rebases its work, leaves conflicts for its
 * agent, and keeps the result until a checkpoint has it. Every call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.merge;

import org.jspecify.annotations.NullMarked;
