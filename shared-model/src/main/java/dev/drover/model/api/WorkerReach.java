package dev.drover.model.api;

import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agents on one worker can reach, in the worker's default sandbox.
 *
 * @param hosts those that the egress proxy lets every session reach
 * @param internalHosts those of them whose names may lead into a private network
 * @param asks a person is asked about any other host, which is otherwise refused
 * @param companyProxy the host and port of the proxy through which the egress proxy connects
 * @param mounts further paths of the worker's machine that the sandbox shows
 * @param agents what each gets besides, on a worker with an egress proxy
 * @param memoryBytes the most that a session may use. Like the other limits, it is absent if there
 *     is none.
 * @param outputBytes for one prompt
 * @param truncated the lists were too long to report, and some entries are left out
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
