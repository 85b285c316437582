/**
 * The command that makes a session of a conversation from an agent's plain CLI. It runs on the main
 * thread, and changes neither the user's working files nor the CLI's state.
 */
@NullMarked
package dev.drover.launcher.imports;

import org.jspecify.annotations.NullMarked;
