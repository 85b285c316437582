/**
 * Shows a session as a conversation in a terminal, and takes the user's side of it. The main thread
 * decides and prints. Two more wait for events and for keys, and slow reads run beside them.
 */
@NullMarked
package dev.drover.launcher.chat;

import org.jspecify.annotations.NullMarked;
