/** Bounds for work that the event loop starts and does not wait for. Used on that loop. */
@NullMarked
package dev.drover.gateway.loop;

import org.jspecify.annotations.NullMarked;
