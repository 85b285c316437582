/** Turns Markdown and diffs into styled lines for a terminal. It does no I/O, on any thread. */
@NullMarked
package dev.drover.launcher.chat.text;

import org.jspecify.annotations.NullMarked;
