/**
 * A session's state as a pure function of its log. The fold reads no clock and no setting, so every
 * reader of the log reaches the same state, on any thread. A record's shorter constructors are
 * released API, so they stay even where nothing here calls them.
 */
@NullMarked
package dev.drover.model.session;

import org.jspecify.annotations.NullMarked;
