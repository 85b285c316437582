/**
 * The commands that put Drover into an agent's hands: an MCP server on stdio, and the settings that
 * start it. The main thread reads the messages, and each request waits for the gateway on a thread
 * of its own.
 */
@NullMarked
package dev.drover.launcher.mcp;

import org.jspecify.annotations.NullMarked;
