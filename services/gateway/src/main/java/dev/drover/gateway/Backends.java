package dev.drover.gateway;

import dev.drover.gateway.access.Authenticator;
import dev.drover.gateway.access.Credentials;
import dev.drover.gateway.automations.Deliveries;
import dev.drover.gateway.channels.Channels;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.mcp.Mcp;
import dev.drover.gateway.face.remoteagent.RemoteAgentRpc;

/**
 * What the faces call, once the log has been read. The port is open before that, so {@link
 * PortListener} gives each face a supplier of just its part.
 */
record Backends(
    Authenticator authenticator,
    Credentials credentials,
    OperationRunner runner,
    Streams streams,
    Channels channels,
    Mcp mcp,
    Deliveries deliveries,
    RemoteAgentRpc remoteAgent) {}
