package dev.drover.gateway.http;

import dev.drover.gateway.dashboard.Dashboard;
import dev.drover.gateway.service.Arguments;
import dev.drover.gateway.service.Problem;
import dev.drover.gateway.service.Service;
import dev.drover.gateway.service.Tokens;
import dev.drover.model.DroverException;
import dev.drover.model.event.Blob;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.config.Limits;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the router from the {@link Contract}, and translates its routes into operations. */
public final class HttpFace {
  /** The most that is read from someone who has shown no token. */
  private static final int ANONYMOUS_BYTES = 1024;

  private final Vertx vertx;
  private final Supplier<Service> service;
  private final Runnable checkReady;
  private final Tokens tokens;
  private final BlobRoutes blobs;
  private final Limits limits;
  private final Duration heartbeat;
  private final Buffer openApi = Buffer.buffer(Contract.file(Contract.OPENAPI));
  private final Buffer socketSchema = Buffer.buffer(Contract.file(Contract.SOCKET_SCHEMA));

  /** {@code service} and {@code checkReady} throw when the gateway cannot serve, or is unfit to. */
  public HttpFace(
      Vertx vertx,
      Supplier<Service> service,
      Runnable checkReady,
      Tokens tokens,
      Blobs blobs,
      Limits limits,
      Duration heartbeat) {
    this.vertx = vertx;
    this.service = service;
    this.checkReady = checkReady;
    this.tokens = tokens;
    this.blobs = new BlobRoutes(vertx, blobs, limits.uploadBytes());
    this.limits = limits;
    this.heartbeat = heartbeat;
  }

  public Router router() {
    Router router = Router.router(vertx);
    for (Contract.Operation operation : Contract.operations()) {
      router
          .route(operation.method(), operation.path())
          .handler(
              context ->
                  Service.attempt(() -> serve(operation, context))
                      .onFailure(failure -> Responses.problem(context.response(), failure)));
    }
    Dashboard.mount(router);
    refuse(router, 400, "invalid_request", "The URL is malformed. Check its percent-encoding.");
    refuse(router, 404, "not_found", "There is no such route. They are listed in /openapi.json.");
    refuse(
        router, 405, "method_not_allowed", "That route takes another method. See /openapi.json.");
    return router;
  }

  private static void refuse(Router router, int status, String code, String detail) {
    router.errorHandler(
        status,
        context -> Responses.problem(context.response(), new DroverException(code, detail)));
  }

  private Future<Void> serve(Contract.Operation operation, RoutingContext context) {
    HttpServerResponse response = context.response();
    String token = Tokens.bearer(context.request().getHeader("Authorization"));
    String caller = operation.open() ? "" : tokens.callerOf(token);
    return switch (operation.id()) {
      case "health" -> Responses.json(response, 200, Map.of("status", "ok"));
      case "ready" -> {
        checkReady.run();
        yield Responses.json(response, 200, Map.of("status", "ready"));
      }
      case "openapi" -> Responses.send(response, 200, Responses.JSON, openApi);
      case "socketSchema" -> Responses.send(response, 200, Responses.JSON, socketSchema);
      case "socket" -> upgrade(context.request(), token);
      case "blob" ->
          blobs.download(response, context.pathParam("blob"), "application/octet-stream");
      case "diff" ->
          service
              .get()
              .run(
                  "diff",
                  new Arguments(Json.object().put("session", context.pathParam("session"))),
                  caller)
              .compose(patch -> blobs.download(response, ((Blob) patch).blob(), "text/plain"));
      case "export" ->
          Parameters.arguments(context, limits.requestBytes())
              .compose(arguments -> service.get().run("export", new Arguments(arguments), caller))
              .map(Blob.class::cast)
              .compose(
                  file ->
                      blobs.download(
                          response, file.blob(), file.contentType() + "; charset=utf-8"));
      case "dispatch", "task", "cancelTask" ->
          Parameters.arguments(context, limits.requestBytes())
              .compose(
                  arguments ->
                      Responses.patiently(
                          context,
                          operation.status(),
                          heartbeat,
                          service.get().run(operation.id(), new Arguments(arguments), caller)));
      case "upload" ->
          blobs
              .upload(context.request())
              .compose(blob -> Responses.json(response, operation.status(), blob));
      default -> {
        Service application = service.get();
        yield Parameters.arguments(
                context, operation.open() ? ANONYMOUS_BYTES : limits.requestBytes())
            .compose(
                arguments ->
                    operation.id().equals("events") && EventStream.isAskedFor(context.request())
                        ? EventStream.open(context, application.queries(), arguments, heartbeat)
                        : application
                            .run(operation.id(), new Arguments(arguments), caller)
                            .compose(
                                result -> Responses.json(response, operation.status(), result)));
      }
    };
  }

  /** With no token in its headers, the client must send one in its first frame. */
  private Future<Void> upgrade(HttpServerRequest request, @Nullable String token) {
    String caller = token == null ? null : tokens.callerOf(token);
    Service application = service.get();
    if (!request.canUpgradeToWebSocket()) {
      throw Problem.invalid("This route is a WebSocket. Connect with a WebSocket client.");
    }
    return request
        .toWebSocket()
        .onSuccess(
            socket ->
                new SocketConnection(vertx, socket, application, tokens, limits)
                    .open(caller, heartbeat))
        .mapEmpty();
  }
}
