/** Runs one turn through the Java client, on the main thread. */
@NullMarked
package dev.drover.example.client;

import org.jspecify.annotations.NullMarked;
