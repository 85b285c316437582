/** Reads Drover's log straight from Kafka, with no gateway, on the main thread. */
@NullMarked
package dev.drover.example.cost;

import org.jspecify.annotations.NullMarked;
