/** The commands that keep webhooks. They run on the main thread. */
@NullMarked
package dev.drover.launcher.webhook;

import org.jspecify.annotations.NullMarked;
