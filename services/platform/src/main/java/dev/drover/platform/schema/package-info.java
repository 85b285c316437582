/**
 * Checks a task's JSON Schema, and reads an agent's answer against it. Neither is trusted, so all
 * work is bounded. It may still take seconds, and so never runs on an event loop.
 */
@NullMarked
package dev.drover.platform.schema;

import org.jspecify.annotations.NullMarked;
