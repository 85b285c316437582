/**
 * What sessions have spent, and what that costs at a table of prices. All of it is immutable, and
 * safe on any thread.
 */
@NullMarked
package dev.drover.model.usage;

import org.jspecify.annotations.NullMarked;
