/**
 * The commands that keep and fire automations, and their YAML file. All of it runs on the command's
 * own thread.
 */
@NullMarked
package dev.drover.launcher.automation;

import org.jspecify.annotations.NullMarked;
