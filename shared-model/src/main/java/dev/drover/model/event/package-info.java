/**
 * The events of a session's log, and their stored and public JSON forms. Everything here is
 * immutable and safe on any thread. A record's shorter constructors are released API, so they stay
 * even where nothing here calls them.
 */
@NullMarked
package dev.drover.model.event;

import org.jspecify.annotations.NullMarked;
