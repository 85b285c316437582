/**
 * Numbered messages: the load that makes them, and the client that checks and times each one.
 * Messages arrive on the thread of their transport.
 */
@NullMarked
package dev.drover.load.stream;

import org.jspecify.annotations.NullMarked;
