package dev.drover.worker.workspace.git;

import dev.drover.model.SessionId;
import dev.drover.platform.network.HostPattern;
import dev.drover.worker.egress.EgressProxy;
import java.util.List;

/**
 * Applies a session's egress rules to git outside its sandbox, which fetches from URLs that a
 * repository chooses.
 *
 * @param allowed the hosts that the session adds to the operator's
 */
public record FetchProxy(EgressProxy proxy, SessionId session, List<HostPattern> allowed) {}
