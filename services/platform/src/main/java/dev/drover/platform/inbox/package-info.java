/**
 * What gateways and discovery tell a worker. Losing one of these messages loses nothing, as each is
 * sent again while it still matters.
 */
@NullMarked
package dev.drover.platform.inbox;

import org.jspecify.annotations.NullMarked;
