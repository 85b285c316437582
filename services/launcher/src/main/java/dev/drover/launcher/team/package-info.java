/** The commands under {@code drover teams}. They run on the main thread. */
@NullMarked
package dev.drover.launcher.team;

import org.jspecify.annotations.NullMarked;
