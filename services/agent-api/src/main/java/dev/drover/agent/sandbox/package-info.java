/**
 * Keeps an agent's processes to the files that are theirs. Preparing a sandbox or a shared network
 * blocks; confining a launch does not.
 */
@NullMarked
package dev.drover.agent.sandbox;

import org.jspecify.annotations.NullMarked;
