/**
 * What Drover is compared with, each with its best fair settings. A peer's client has a thread of
 * its own.
 */
@NullMarked
package dev.drover.load.peers;

import org.jspecify.annotations.NullMarked;
