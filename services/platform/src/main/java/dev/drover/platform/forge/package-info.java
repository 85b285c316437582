/**
 * What gateways and workers both need of a forge: where it is, and a GitHub App's tokens. Safe on
 * any thread.
 */
@NullMarked
package dev.drover.platform.forge;

import org.jspecify.annotations.NullMarked;
