/**
 * Serves a session's conversation in pages. A request is checked on the event loop, and its page is
 * read on a report's thread.
 */
@NullMarked
package dev.drover.gateway.turns;

import org.jspecify.annotations.NullMarked;
