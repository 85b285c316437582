/** The operations on teams. They run on the event loop. */
@NullMarked
package dev.drover.gateway.teams;

import org.jspecify.annotations.NullMarked;
