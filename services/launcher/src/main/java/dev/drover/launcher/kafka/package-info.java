/**
 * {@code drover doctor --kafka}: whether a Kafka cluster suits Drover. It runs on the main thread.
 */
@NullMarked
package dev.drover.launcher.kafka;

import org.jspecify.annotations.NullMarked;
