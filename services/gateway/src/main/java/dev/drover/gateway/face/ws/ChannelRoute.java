package dev.drover.gateway.face.ws;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.RequestBinder;
import dev.drover.gateway.channels.ChannelOperations;
import dev.drover.gateway.channels.Channels;
import dev.drover.gateway.face.ConnectionTuning;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.SessionId;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/** Upgrades requests to the WebSockets of channels. */
public final class ChannelRoute {
  private final Supplier<OperationRunner> runner;
  private final Supplier<Channels> channels;
  private final BearerTokens tokens;
  private final Duration heartbeat;

  /** The suppliers throw while the gateway is starting. */
  public ChannelRoute(
      Supplier<OperationRunner> runner,
      Supplier<Channels> channels,
      BearerTokens tokens,
      Duration heartbeat) {
    this.runner = runner;
    this.channels = channels;
    this.tokens = tokens;
    this.heartbeat = heartbeat;
  }

  /** A browser cannot read the answer to a handshake, so a refusal comes in a frame. */
  public Future<Void> upgrade(RoutingContext context, Caller caller) {
    OperationRunner started = runner.get();
    ObjectNode path = Json.object().put("session", context.pathParam("session"));
    Function<Caller, Future<Void>> check =
        who ->
            Futures.attempt(
                () ->
                    started.check(
                        ChannelOperations.CHANNEL,
                        RequestBinder.bind(ChannelOperations.CHANNEL, path),
                        who));
    if (!SocketFace.isUpgrade(context.request())) {
      return check.apply(caller).compose(allowed -> Future.failedFuture(SocketFace.noUpgrade()));
    }
    SessionId session = RequestBinder.bind(ChannelOperations.CHANNEL, path).session();
    HttpConnection connection = context.request().connection();
    return ConnectionTuning.upgrade(
        context.request(),
        (socket, frames) ->
            new ChannelSocket(
                    context.vertx(),
                    socket,
                    tokens,
                    caller.equals(Caller.ANONYMOUS) ? null : caller,
                    (asked, call, client) ->
                        channels
                            .get()
                            .open(session, asked, call, check.apply(call.caller()), client))
                .open(heartbeat, () -> ConnectionTuning.putOffIdleTimeout(connection)));
  }
}
