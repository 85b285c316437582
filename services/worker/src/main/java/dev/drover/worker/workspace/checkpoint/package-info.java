/**
 * Copies a workspace into a checkpoint, and back. {@code FileTree} finds the paths, {@code
 * WorkspaceScanner} keeps those that differ from the base, and {@code FileCopier} stores them.
 * Every call blocks.
 */
@NullMarked
package dev.drover.worker.workspace.checkpoint;

import org.jspecify.annotations.NullMarked;
