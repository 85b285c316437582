/**
 * The requests and answers of the public API, as the gateway writes them and the Java client reads
 * them. Everything here is immutable. A record's shorter constructors are released API, so they
 * stay even where nothing here calls them.
 */
@NullMarked
package dev.drover.model.api;

import org.jspecify.annotations.NullMarked;
