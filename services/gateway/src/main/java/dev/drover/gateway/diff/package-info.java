/**
 * Derives a diff from a checkpoint, with no worker. The work runs on threads that users share, and
 * in a repository that has none of the session's settings.
 */
@NullMarked
package dev.drover.gateway.diff;

import org.jspecify.annotations.NullMarked;
