/** What operators watch: health, metrics, spans and the log of sessions. */
@NullMarked
package dev.drover.gateway.monitor;

import org.jspecify.annotations.NullMarked;
