/** The commands that keep and try policies. Each runs on the program's main thread. */
@NullMarked
package dev.drover.launcher.policy;

import org.jspecify.annotations.NullMarked;
