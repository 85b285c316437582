package dev.drover.agent.internal;

import java.nio.file.Path;
import java.time.Instant;

/**
 * A conversation that a plain CLI has kept.
 *
 * @param log the file to which the CLI appends it
 * @param firstPrompt empty if the log's beginning has none that can be read
 */
public record NativeConversation(String id, Path log, Instant updated, String firstPrompt) {}
