/**
 * Makes workspaces from a URL, through the worker's cache, and stores their bases. Every call
 * blocks.
 */
@NullMarked
package dev.drover.worker.workspace.clone;

import org.jspecify.annotations.NullMarked;
