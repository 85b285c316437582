/**
 * What operators see of one session and of the gateway: a timeline, rejected records, and counters.
 * Used on the event loop, which it leaves for whatever reads Kafka.
 */
@NullMarked
package dev.drover.gateway.trace;

import org.jspecify.annotations.NullMarked;
