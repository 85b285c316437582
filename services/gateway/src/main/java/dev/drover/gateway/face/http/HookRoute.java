package dev.drover.gateway.face.http;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.automations.Deliveries;
import dev.drover.gateway.automations.Firings;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.function.Supplier;

/** Hands a trigger's delivery over with its headers and its exact bytes, which are signed. */
public final class HookRoute {
  private final Supplier<Deliveries> deliveries;

  public HookRoute(Supplier<Deliveries> deliveries) {
    this.deliveries = deliveries;
  }

  public Future<Void> serve(RoutingContext context) {
    HttpServerRequest request = context.request();
    String length = requireNonNullElse(request.getHeader("Content-Length"), "");
    if (length.matches("\\d{1,18}") && Long.parseLong(length) > Firings.MAX_EVENT_BYTES) {
      throw Firings.tooLarge();
    }
    Deliveries started = deliveries.get();
    request.pause();
    return started
        .receive(
            context.pathParam("automation"),
            request::getHeader,
            () ->
                Parameters.body(request, Firings.MAX_EVENT_BYTES, Firings::tooLarge)
                    .map(Buffer::getBytes))
        .compose(run -> Responses.json(context.response(), 202, run));
  }
}
