/**
 * The formats of sealed history: stretches of a session's records in the blob store, and the
 * records of the history topic that name them. A <em>cut</em> is an offset of a partition at which
 * a snapshot is taken, and a <em>segment</em> is the records between two cuts. Calls that reach a
 * store block.
 */
@NullMarked
package dev.drover.platform.history;

import org.jspecify.annotations.NullMarked;
