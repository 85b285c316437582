/** Hosts and ports, as operators list them and as agents ask for them. Immutable values. */
@NullMarked
package dev.drover.platform.network;

import org.jspecify.annotations.NullMarked;
