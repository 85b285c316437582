/**
 * Signing the command line in to servers, and choosing among them. The commands run on the main
 * thread, and the browser's way back is served on threads of its own.
 */
@NullMarked
package dev.drover.launcher.login;

import org.jspecify.annotations.NullMarked;
