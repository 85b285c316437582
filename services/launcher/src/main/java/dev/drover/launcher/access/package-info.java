/** The commands about users and their tokens. */
@NullMarked
package dev.drover.launcher.access;

import org.jspecify.annotations.NullMarked;
