/**
 * The local side of {@code drover forward}. Each port, each listener and each direction of a
 * connection has a thread that blocks.
 */
@NullMarked
package dev.drover.launcher.forward;

import org.jspecify.annotations.NullMarked;
