package dev.drover.gateway.face;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.AccessGuard;
import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.RequestBinder;
import dev.drover.gateway.audit.Audit;
import dev.drover.gateway.loop.Futures;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.internal.Bounds;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Takes a request from any face through the access check to its handler. No method throws. */
public final class OperationRunner {
  private final AccessGuard guard;
  private final StreamPermits permits;
  private final Audit audit;
  private final Map<Class<?>, Object> features;
  private final Function<Operation<?, ?>, Future<Void>> readyFor;

  /**
   * @param features the objects that the operations' handlers work on, one of each class
   * @param readyFor completes once the gateway can run an operation that the caller may have
   */
  public OperationRunner(
      AccessGuard guard,
      StreamPermits permits,
      Audit audit,
      List<?> features,
      Function<Operation<?, ?>, Future<Void>> readyFor) {
    this.readyFor = readyFor;
    this.guard = guard;
    this.permits = permits;
    this.audit = audit;
    this.features =
        features.stream().collect(Collectors.toMap(Object::getClass, feature -> feature));
  }

  /** Throws if an operation's handler has nothing to work on, so that a start shows the mistake. */
  public void checkHandlers(List<Operation<?, ?>> operations) {
    for (Operation<?, ?> operation : operations) {
      Operation.Handler<?, ?, ?> handler = operation.handler();
      if (handler != null && !features.containsKey(handler.feature())) {
        throw new IllegalStateException(operation + " needs a " + handler.feature() + " in Wiring");
      }
    }
  }

  /**
   * Runs a request that came as JSON, which may also hold an idempotency key and a trace context.
   *
   * @param abandoned completes if the caller hangs up
   */
  public <Q extends Record, R> Future<R> run(
      Operation<Q, R> operation, ObjectNode json, Caller caller, Future<Void> abandoned) {
    return run(operation, json, caller, abandoned, unheard -> {}, false);
  }

  /**
   * The same, for a face that shows what a worker is doing for the request.
   *
   * @param downloads the face sends the content of a blob in the result, and then releases it
   */
  public <Q extends Record, R> Future<R> run(
      Operation<Q, R> operation,
      ObjectNode json,
      Caller caller,
      Future<Void> abandoned,
      Consumer<RunningRequest> progress,
      boolean downloads) {
    return Futures.attempt(
        () -> {
          guard.admit(operation, caller);
          Call call;
          Q request;
          try {
            call =
                new Call(
                    caller,
                    RequestBinder.takeOptional(json, "key"),
                    RequestBinder.takeOptional(json, "traceparent"),
                    abandoned,
                    progress,
                    downloads);
            request = RequestBinder.bind(operation, json);
          } catch (DroverException misfit) {
            return refuse(operation, json, caller, misfit);
          }
          return runAdmitted(operation, request, call);
        });
  }

  /** Runs a request that a face has built itself. */
  public <Q extends Record, R> Future<R> run(Operation<Q, R> operation, Q request, Call call) {
    return admit(operation, call.caller())
        .compose(admitted -> runAdmitted(operation, request, call));
  }

  /**
   * The first step of the access check, which is all of it if a request names no session or blob.
   */
  public Future<Void> admit(Operation<?, ?> operation, Caller caller) {
    return Futures.attempt(
        () -> {
          guard.admit(operation, caller);
          return Future.succeededFuture();
        });
  }

  /** The access check alone, for an operation that a face serves itself. */
  public <Q extends Record> Future<Void> check(
      Operation<Q, ?> operation, Q request, Caller caller) {
    return admit(operation, caller)
        .compose(admitted -> guard.authorize(operation, request, caller));
  }

  /** A caller who may not have the session hears that first, whatever else is wrong. */
  private <R> Future<R> refuse(
      Operation<?, R> operation, ObjectNode json, Caller caller, DroverException misfit) {
    Future<Void> allowed =
        operation.right().concernsASession()
            ? guard.checkSession(
                operation, operation.right(), RequestBinder.sessionIn(operation, json), caller)
            : Future.succeededFuture();
    return allowed.compose(passed -> Future.failedFuture(misfit));
  }

  private <Q extends Record, R> Future<R> runAdmitted(
      Operation<Q, R> operation, Q request, Call call) {
    Supplier<Future<R>> answer =
        () ->
            guard
                .authorize(operation, request, call.caller())
                .compose(allowed -> readyFor.apply(operation))
                .compose(ready -> handle(operation, request, call));
    return operation.is(Operation.Trait.WAITS) || operation.is(Operation.Trait.REPORTS_PROGRESS)
        ? permits.whilePermitted(
            call.caller(),
            id -> request instanceof AboutSession about && about.session().equals(id),
            answer)
        : answer.get();
  }

  private <Q extends Record, R> Future<R> handle(Operation<Q, R> operation, Q request, Call call) {
    Operation.Handler<?, Q, R> handler = operation.handler();
    if (handler == null) {
      throw ApiTable.noSuchOp(operation.name());
    }
    Bounds.check(request);
    return Futures.attempt(
            () -> handler.run(requireNonNull(features.get(handler.feature())), request, call))
        .andThen(
            done -> {
              if (done.failed()) {
                SessionId session = request instanceof AboutSession about ? about.session() : null;
                audit.failed(call.caller(), operation, session, done.cause());
              } else if (operation.isAudited(request)) {
                audit.done(call.caller(), operation, request, done.result());
              }
            });
  }
}
