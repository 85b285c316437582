/**
 * Commands, terminals and ports in a session's sandbox: who may have them, and the gateway's end of
 * each. Use it on the event loop.
 */
@NullMarked
package dev.drover.gateway.channels;

import org.jspecify.annotations.NullMarked;
