/** One class for each thing that is measured. They run on the main thread, and block. */
@NullMarked
package dev.drover.load.works;

import org.jspecify.annotations.NullMarked;
