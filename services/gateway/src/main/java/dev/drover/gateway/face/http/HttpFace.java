package dev.drover.gateway.face.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.BearerTokens;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.OneBlob;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.api.TextFile;
import dev.drover.gateway.face.ApiTable;
import dev.drover.gateway.face.FaceOperations;
import dev.drover.gateway.face.OperationRunner;
import dev.drover.gateway.face.Streams;
import dev.drover.gateway.face.dashboard.Dashboard;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.monitor.MonitorOperations;
import dev.drover.gateway.sessions.SessionOperations;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.ProcessMetrics;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Gives each operation that has a route its place in the router. */
public final class HttpFace {
  /** The most that is read from someone who has shown no token. */
  private static final int ANONYMOUS_BYTES = 2048;

  /** Answers a request whose caller is known. */
  @FunctionalInterface
  public interface Route {
    Future<Void> serve(RoutingContext context, Caller caller);
  }

  private final Supplier<OperationRunner> runner;
  private final Supplier<Streams> streams;
  private final BearerTokens tokens;
  private final BlobRoutes blobs;
  private final int maxRequestBytes;
  private final Duration heartbeat;
  private final Map<Operation<?, ?>, Route> ownRoutes = new HashMap<>();

  /**
   * The suppliers throw while the gateway is starting, and {@code checkReady} while it is unfit.
   */
  public HttpFace(
      Supplier<OperationRunner> runner,
      Supplier<Streams> streams,
      Runnable checkReady,
      BearerTokens tokens,
      BlobRoutes blobs,
      int maxRequestBytes,
      Duration heartbeat) {
    this.runner = runner;
    this.streams = streams;
    this.tokens = tokens;
    this.blobs = blobs;
    this.maxRequestBytes = maxRequestBytes;
    this.heartbeat = heartbeat;
    serve(
        FaceOperations.HEALTH,
        (context, caller) -> Responses.json(context.response(), 200, new Status("ok")));
    serve(
        FaceOperations.READY,
        (context, caller) -> {
          checkReady.run();
          return Responses.json(context.response(), 200, new Status("ready"));
        });
    serveChecked(FaceOperations.OPENAPI, resource("openapi.json"));
    serveChecked(FaceOperations.SOCKET_SCHEMA, resource("ws.schema.json"));
    serve(FaceOperations.UPLOAD, this::upload);
    serve(FaceOperations.BLOB, this::download);
  }

  /**
   * Takes over an operation that has no handler. The route does the access check, if one is needed.
   */
  public HttpFace serve(Operation<?, ?> operation, Route route) {
    ownRoutes.put(operation, route);
    return this;
  }

  /** Like {@link #serve}, behind the access check. */
  public HttpFace serveChecked(Operation<NoFields, ?> operation, Route route) {
    return serve(
        operation,
        (context, caller) ->
            runner.get().admit(operation, caller).compose(allowed -> route.serve(context, caller)));
  }

  /** Answers a request that could not be decoded, and closes its connection. */
  public static void refuseMalformed(HttpServerRequest request, int maxHeaderBytes) {
    if (!(request.decoderResult().cause() instanceof TooLongHttpHeaderException)) {
      HttpServerRequest.DEFAULT_INVALID_REQUEST_HANDLER.handle(request);
      return;
    }
    Problem problem =
        new Problem(
            431,
            ErrorCode.TOO_LARGE.toString(),
            "The headers take at most %d bytes. If the token is that long, have the identity provider put fewer groups in it."
                .formatted(maxHeaderBytes));
    Responses.problem(request.response().putHeader("Connection", "close"), problem);
    request.connection().close();
  }

  public Router router(Vertx vertx) {
    Router router = Router.router(vertx);
    for (Operation<?, ?> operation : ApiTable.all()) {
      Operation.Route place = operation.route();
      if (place != null) {
        Route route =
            operation.handler() == null
                ? requireNonNull(ownRoutes.get(operation), operation + " needs a route")
                : (context, caller) -> run(operation, context, caller);
        router
            .route(place.method(), place.path().replaceAll("\\{(\\w+)}", ":$1"))
            .handler(
                context ->
                    Futures.attempt(() -> identify(operation, context.request()))
                        .compose(caller -> route.serve(context, caller))
                        .onFailure(
                            failure -> {
                              context.request().resume();
                              Responses.problem(context.response(), failure);
                            }));
      }
    }
    Dashboard dashboard = Dashboard.mount(router);
    Map.of(
            ErrorCode.INVALID_REQUEST, "The URL is malformed. Check its percent-encoding.",
            ErrorCode.NOT_FOUND, "There is no such route. They are listed in /openapi.json.",
            ErrorCode.METHOD_NOT_ALLOWED, "That route takes another method. See /openapi.json.")
        .forEach(
            (code, detail) ->
                router.errorHandler(
                    ErrorCode.httpStatusOf(code.toString()),
                    context -> {
                      if (Dashboard.isNavigation(context.request())) {
                        dashboard.serveNotFound(context);
                      } else {
                        Responses.problem(context.response(), code.exception(detail));
                      }
                    }));
    return router;
  }

  /**
   * The body waits meanwhile. With no token in its headers, a WebSocket's client must send one in
   * its first frame.
   */
  private Future<Caller> identify(Operation<?, ?> operation, HttpServerRequest request) {
    String token = BearerTokens.bearer(request.getHeader("Authorization"));
    boolean isSocket = requireNonNull(operation.route()).status() == 101;
    if (isSocket ? token == null : operation.right() == Right.NONE) {
      return Future.succeededFuture(Caller.ANONYMOUS);
    }
    String ticket =
        token == null && request.method().equals(HttpMethod.GET)
            ? request.getParam(Parameters.TICKET)
            : null;
    if (ticket != null) {
      return Future.succeededFuture(tokens.holderOf(ticket, request.path()));
    }
    Future<Caller> caller = tokens.identify(token);
    if (!caller.isComplete() && !request.isEnded()) {
      request.pause();
    }
    return caller;
  }

  private Future<Void> run(Operation<?, ?> operation, RoutingContext context, Caller caller) {
    OperationRunner started = runner.get();
    return Parameters.arguments(
            context, operation.right() == Right.NONE ? ANONYMOUS_BYTES : maxRequestBytes)
        .compose(
            json ->
                operation.equals(SessionOperations.EVENTS)
                        && EventStream.isAskedFor(context.request())
                    ? EventStream.open(context, streams.get(), json, caller, heartbeat)
                    : answer(started, operation, context, json, caller));
  }

  private Future<Void> answer(
      OperationRunner started,
      Operation<?, ?> operation,
      RoutingContext context,
      ObjectNode json,
      Caller caller) {
    Future<Void> abandoned = Responses.ended(context);
    boolean isFile = !operation.mediaTypes().isEmpty();
    if (!operation.is(Operation.Trait.REPORTS_PROGRESS)) {
      return reply(
          operation,
          context,
          started.run(operation, json, caller, abandoned, unheard -> {}, isFile));
    }
    ProgressResponse response = new ProgressResponse(context);
    Future<?> outcome = started.run(operation, json, caller, abandoned, response::report, isFile);
    outcome.onSuccess(
        value -> {
          if (value instanceof Blob file && context.response().headWritten()) {
            blobs.releaseLater(file.blob());
          }
        });
    return response.send(outcome, isFile, heartbeat, result -> reply(operation, context, result));
  }

  private Future<Void> reply(Operation<?, ?> operation, RoutingContext context, Future<?> result) {
    HttpServerResponse response = context.response();
    int status = requireNonNull(operation.route()).status();
    if (operation.is(Operation.Trait.WAITS)) {
      return Responses.patiently(context, status, heartbeat, result);
    }
    List<String> types = operation.mediaTypes();
    return result.compose(
        value -> {
          if (value instanceof Blob file && !types.isEmpty()) {
            return blobs
                .download(
                    response,
                    file.blob(),
                    types.size() == 1 ? types.get(0) : file.contentType() + "; charset=utf-8")
                .andThen(over -> blobs.release(file.blob()));
          }
          if (value instanceof TextFile file) {
            response.putHeader(
                "Content-Disposition", "attachment; filename=\"" + file.name() + "\"");
            return Responses.send(
                response, status, types.get(0) + "; charset=utf-8", Buffer.buffer(file.text()));
          }
          return value instanceof MonitorOperations.Scrape scrape
              ? Responses.send(
                  response, status, ProcessMetrics.CONTENT_TYPE, Buffer.buffer(scrape.text()))
              : Responses.json(response, status, value);
        });
  }

  private Future<Void> upload(RoutingContext context, Caller caller) {
    return runner
        .get()
        .check(
            FaceOperations.UPLOAD,
            new FaceOperations.Upload(context.request().getParam("name")),
            caller)
        .compose(allowed -> blobs.upload(context.request(), caller))
        .compose(blob -> Responses.json(context.response(), 201, blob));
  }

  private Future<Void> download(RoutingContext context, Caller caller) {
    OneBlob asked = new OneBlob(context.pathParam("blob"));
    return runner
        .get()
        .check(FaceOperations.BLOB, asked, caller)
        .compose(
            allowed -> blobs.download(context.response(), asked.blob(), "application/octet-stream"))
        .onSuccess(sent -> blobs.release(asked.blob()));
  }

  private static Route resource(String name) {
    try (InputStream in = requireNonNull(HttpFace.class.getResourceAsStream(name))) {
      Buffer json = Buffer.buffer(in.readAllBytes());
      return (context, caller) -> Responses.send(context.response(), 200, Responses.JSON, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
