/** The commands about users and their tokens. They run on the main thread. */
@NullMarked
package dev.drover.launcher.access;

import org.jspecify.annotations.NullMarked;
