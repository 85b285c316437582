/**
 * The byte streams between a gateway and a worker: their frames, their order and flow control, and
 * their way through Kafka. Each stream is used on one loop, which its owner names.
 */
@NullMarked
package dev.drover.platform.channel;

import org.jspecify.annotations.NullMarked;
