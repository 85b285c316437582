/**
 * People's commands, terminals and ports in a session's sandbox. A session's channels are used on
 * its loop.
 */
@NullMarked
package dev.drover.worker.channel;

import org.jspecify.annotations.NullMarked;
