package dev.drover.model.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a permission is asked for, in the terms that are the same for every agent.
 *
 * @param kind as in {@code tool.started}
 * @param command the shell command of the kind {@code execute}, if the agent has given it
 * @param paths with links followed; relative to the workspace, unless they are outside it
 * @param outside one of the paths is
 */
public record ToolCall(
    String name, String kind, @Nullable String command, List<String> paths, boolean outside) {}
