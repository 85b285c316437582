/**
 * Packs a session's commits, files and conversation for {@code drover pull}, and changes nothing in
 * its workspace. Every call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.pull;

import org.jspecify.annotations.NullMarked;
