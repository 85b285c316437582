package dev.drover.agent.process;

import java.util.List;

/**
 * How a worker's limits on a session reach one launch. A sandbox keeps it as it rewrites the
 * launch.
 *
 * @param wrapper a command that runs first, outside any sandbox, and then becomes its arguments
 * @param containerOptions for the engine's {@code run}, as a container is no child of its client
 * @deprecated Internal to Drover.
 */
@Deprecated
public record Restraint(List<String> wrapper, List<String> containerOptions) {
  public static final Restraint NONE = new Restraint(List.of(), List.of());
}
