/**
 * Named policies, and the referee that answers permissions by them. Rules are compiled and run on
 * worker threads; the referee itself lives on the event loop.
 */
@NullMarked
package dev.drover.gateway.policy;

import org.jspecify.annotations.NullMarked;
