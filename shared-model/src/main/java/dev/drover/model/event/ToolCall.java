package dev.drover.model.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a permission is asked for, in the terms that are the same for every agent.
 *
 * @param name the agent's own name for the tool
 * @param kind the same as the {@code kind} of {@code tool.started}
 * @param command the shell command, for the kind {@code execute}, if the agent gave it
 * @param paths the paths that the call acts on, after links are followed. A path inside the
 *     workspace is relative to it.
 * @param outside one of the paths is outside the workspace
 */
public record ToolCall(
    String name, String kind, @Nullable String command, List<String> paths, boolean outside) {}
