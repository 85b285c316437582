/**
 * What operators watch: health, metrics, spans and the log of sessions. It runs on the event loop,
 * and looks at the disk and the blob store from threads of its own.
 */
@NullMarked
package dev.drover.gateway.monitor;

import org.jspecify.annotations.NullMarked;
