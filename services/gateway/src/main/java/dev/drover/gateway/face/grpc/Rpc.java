package dev.drover.gateway.face.grpc;

import com.google.protobuf.Message;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.face.RequestQueue;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.stream.EventRun;
import dev.drover.gateway.stream.Outlet;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.grpc.common.CodecException;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.GrpcServerResponse;
import java.util.function.Function;

/** One authenticated gRPC call. Once it has ended, for whatever reason, writes are ignored. */
public final class Rpc<I extends Message> {
  private final GrpcServerRequest<I, Message> request;
  private final GrpcServerResponse<I, Message> response;
  private Caller caller = Caller.ANONYMOUS;
  private final Outlet outlet;
  private final Promise<Void> ended = Promise.promise();

  Rpc(GrpcServerRequest<I, Message> request) {
    this.request = request;
    this.response = request.response();

    this.outlet = Outlet.of(response);
    request.errorHandler(error -> ended.tryComplete());
    request.exceptionHandler(broken -> ended.tryComplete());
    response.exceptionHandler(broken -> ended.tryComplete());

    request.invalidMessageHandler(
        invalid -> fail(Problem.of(Problem.invalid("The message is malformed, or too large."))));
  }

  /** Its messages wait until it is known who is calling. */
  void admit(Future<Caller> shown, GrpcFace.Method<I> method) {
    request.pause();
    shown
        .map(
            known -> {
              caller = known;
              if (!ended().isComplete()) {
                method.serve(this);
              }
              return known;
            })
        .onFailure(failure -> fail(Problem.of(failure)))
        .onComplete(done -> request.resume());
  }

  public Caller caller() {
    return caller;
  }

  /** Who calls, with the W3C trace context in the metadata. */
  public Call call() {
    return new Call(caller, null, request.headers().get("traceparent"), ended());
  }

  public Outlet outlet() {
    return outlet;
  }

  /** Completes when the call is over: finished, cancelled or disconnected. */
  public Future<Void> ended() {
    return ended.future();
  }

  /** Answers the call's one request with one message. */
  public void unary(Function<I, Future<? extends Message>> handler) {
    single(
        message ->
            handler
                .apply(message)
                .onSuccess(
                    reply -> {
                      send(reply);
                      end();
                    }));
  }

  /** Hands over the call's one request. If the handler fails, so does the call. */
  public void single(Function<I, Future<?>> handler) {
    request
        .last()
        .recover(Rpc::undecodable)
        .compose(handler::apply)
        .onFailure(failure -> fail(Problem.of(failure)));
  }

  /** Hands over the requests one at a time, and then the news that the client will send no more. */
  public void stream(Function<I, Future<?>> handler, Runnable onHalfClose) {
    RequestQueue intake = new RequestQueue(request, outlet);
    request.handler(
        message ->
            intake.submit(
                () ->
                    ended().isComplete()
                        ? ended()
                        : Futures.attempt(() -> handler.apply(message))
                            .onFailure(failure -> fail(Problem.of(failure)))));
    request.endHandler(
        ignored ->
            intake.submit(
                () -> {
                  onHalfClose.run();
                  return Future.succeededFuture();
                }));
  }

  public void send(Message message) {
    if (!ended().isComplete()) {
      response.write(message);
    }
  }

  /** Sends a message for each event. See {@link EventMessages} for {@code inFrames}. */
  void sendEvents(EventRun run, boolean inFrames) {
    if (!ended().isComplete()) {
      run.as(new EventMessages(request.format(), inFrames)).forEach(response::writeMessage);
    }
  }

  public void end() {
    if (ended.tryComplete()) {
      response.end();
    }
  }

  public void fail(Problem problem) {
    if (ended.tryComplete()) {
      response.trailers().set("drover-code", problem.code());
      if (problem.retryAfter() > 0) {
        response.trailers().set("retry-after", String.valueOf(problem.retryAfter()));
      }
      response.status(statusOf(problem)).statusMessage(problem.detail()).end();
    }
  }

  private static GrpcStatus statusOf(Problem problem) {
    return switch (problem.status()) {
      case 400, 422 -> GrpcStatus.INVALID_ARGUMENT;
      case 401 -> GrpcStatus.UNAUTHENTICATED;
      case 403 -> GrpcStatus.PERMISSION_DENIED;
      case 404 -> GrpcStatus.NOT_FOUND;
      case 409 -> GrpcStatus.FAILED_PRECONDITION;
      case 410 -> GrpcStatus.OUT_OF_RANGE;
      case 413, 429 -> GrpcStatus.RESOURCE_EXHAUSTED;
      case 503 -> GrpcStatus.UNAVAILABLE;
      default -> GrpcStatus.INTERNAL;
    };
  }

  private static <T> Future<T> undecodable(Throwable failure) {
    return Future.failedFuture(
        failure instanceof CodecException
            ? Problem.invalid(
                "The message is malformed, or a Value in it nests deeper than protobuf's 33 levels.")
            : failure);
  }
}
