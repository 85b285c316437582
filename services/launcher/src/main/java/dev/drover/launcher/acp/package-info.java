/**
 * Drover as an agent of the Agent Client Protocol: a client of the gateway that an editor starts,
 * and speaks to on stdio. The main thread reads the editor, and a few others open and list
 * sessions. Each open session has one thread that owns its state, and one that waits for its
 * events.
 */
@NullMarked
package dev.drover.launcher.acp;

import org.jspecify.annotations.NullMarked;
