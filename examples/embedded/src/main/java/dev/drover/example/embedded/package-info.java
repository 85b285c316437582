/** Runs one agent with agent-api alone: no Kafka, no server. */
@NullMarked
package dev.drover.example.embedded;

import org.jspecify.annotations.NullMarked;
