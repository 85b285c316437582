/** The benchmark command. It runs one work after another, on the main thread. */
@NullMarked
package dev.drover.load;

import org.jspecify.annotations.NullMarked;
