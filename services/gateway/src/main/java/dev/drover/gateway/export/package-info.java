/**
 * A session's transcript as a file. It is read from the store a page at a time, and written on
 * worker threads.
 */
@NullMarked
package dev.drover.gateway.export;

import org.jspecify.annotations.NullMarked;
