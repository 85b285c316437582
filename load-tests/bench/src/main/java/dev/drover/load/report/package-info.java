/** The table and the plots. Used on the main thread. */
@NullMarked
package dev.drover.load.report;

import org.jspecify.annotations.NullMarked;
