/**
 * The commands that start, follow and report on batches and races, and the files that they read.
 * All of it runs on the command's own thread.
 */
@NullMarked
package dev.drover.launcher.batch;

import org.jspecify.annotations.NullMarked;
