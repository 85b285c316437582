package dev.drover.model.api;

import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agents on one worker can reach, in the worker's default sandbox, which is the first of
 * its {@code sandboxes}.
 *
 * @param network {@code open}, {@code none}, or {@code proxy} for only what the egress proxy lets
 *     through
 * @param hosts the operator's hosts, which the egress proxy lets every session reach
 * @param internalHosts those of the hosts whose names may resolve to private addresses
 * @param asks a person is asked about any other host, which is otherwise refused
 * @param companyProxy the host and port of the company's proxy, without its login
 * @param mounts further paths of the worker's machine that the sandbox shows
 * @param agents what each agent gets in addition, on a worker with an egress proxy
 * @param memoryBytes a session's memory limit. Like the other limits, it is absent if there is
 *     none.
 * @param processes a session's process limit
 * @param diskBytes a session's disk limit
 * @param outputBytes the limit on output for one prompt
 * @param truncated the lists passed 8 KiB together, so some entries are left out
 */
public record WorkerReach(
    @Schema(values = {"open", "none", "proxy"}) String network,
    List<String> hosts,
    List<String> internalHosts,
    boolean asks,
    @Nullable String companyProxy,
    List<String> mounts,
    List<AgentReach> agents,
    @Nullable Long memoryBytes,
    @Nullable Integer processes,
    @Nullable Long diskBytes,
    @Nullable Long outputBytes,
    boolean truncated) {

  /** The network of the worker's machine. */
  public static final String OPEN = "open";

  public static final String NONE = "none";

  /** Only what the worker's egress proxy lets through. */
  public static final String PROXY = "proxy";
}
