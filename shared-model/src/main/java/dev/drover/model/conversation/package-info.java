/**
 * The one reading of a session's events as turns and their items. It is pure, and an instance
 * belongs to one thread. The dashboard's {@code session/reading.js} is its twin.
 */
@NullMarked
package dev.drover.model.conversation;

import org.jspecify.annotations.NullMarked;
