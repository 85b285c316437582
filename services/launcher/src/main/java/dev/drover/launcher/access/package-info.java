/** The commands about users, their tokens, and what they did. They run on the main thread. */
@NullMarked
package dev.drover.launcher.access;

import org.jspecify.annotations.NullMarked;
