package dev.drover.gateway.face;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.access.StreamPermits;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.RequestBinder;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionOperations;
import dev.drover.gateway.setup.AgentOperations;
import dev.drover.gateway.stream.CatalogWatchers;
import dev.drover.gateway.stream.EventRun;
import dev.drover.gateway.stream.Fanout;
import dev.drover.gateway.stream.Outlet;
import dev.drover.gateway.stream.SessionWatchers;
import dev.drover.gateway.stream.Subscriber;
import dev.drover.gateway.stream.Subscription;
import dev.drover.model.SessionId;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.SessionPage;
import dev.drover.model.api.SessionView;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Many sessions on one two-way connection: the protocol that the WebSocket and gRPC's Connect
 * share.
 *
 * @param <R> how the face's clients refer to their requests
 */
public final class MultiplexedConnection<R> {
  /** A watcher this far behind is cut off, and lists the sessions again when it reconnects. */
  private static final int MAX_UNSENT_VIEWS = 10_000;

  /** The face's side of the connection. */
  public interface Peer<R> {
    void ok(R ref, @Nullable Object result);

    void error(R ref, Problem problem);

    void events(EventRun run);

    void live(SessionId session);

    void session(SessionView view);

    void agents(List<AgentView> agents);

    /** A subscription has ended. */
    default void unsubscribed() {}

    /** Ends the connection. */
    void abort(Problem problem);
  }

  private final OperationRunner runner;
  private final Fanout fanout;
  private final SessionWatchers sessionWatchers;
  private final CatalogWatchers catalogWatchers;
  private final Caller caller;
  private final StreamPermits.Permit permit;
  private final int maxSubscriptions;
  private final Outlet outlet;
  private final Peer<R> peer;
  private final Map<SessionId, Subscription> subscriptions = new HashMap<>();
  private final Consumer<SessionView> watcher = this::changed;
  private final Runnable sendViews = this::sendViews;
  private final Runnable sendAgents = this::sendAgents;

  /** Only a session's latest view matters, so a slow client costs one entry for each. */
  private final Map<SessionId, SessionView> unsentViews = new LinkedHashMap<>();

  private Predicate<SessionId> subscribing = id -> false;

  /** Completed if the connection closes during the request that is running. */
  private Promise<Void> abandoned = Promise.promise();

  private boolean listing;
  private boolean watchingSessions;
  private boolean watchingAnything;
  private boolean closed;

  MultiplexedConnection(
      OperationRunner runner,
      StreamPermits permits,
      Fanout fanout,
      SessionWatchers sessionWatchers,
      CatalogWatchers catalogWatchers,
      int maxSubscriptions,
      Caller caller,
      Outlet outlet,
      Peer<R> peer) {
    this.runner = runner;
    this.fanout = fanout;
    this.sessionWatchers = sessionWatchers;
    this.catalogWatchers = catalogWatchers;
    this.caller = caller;
    this.maxSubscriptions = maxSubscriptions;
    this.outlet = outlet;
    this.peer = peer;
    this.permit =
        permits.take(
            caller,
            id -> watchingSessions || subscriptions.containsKey(id) || subscribing.test(id),
            problem -> {
              close();
              peer.abort(problem);
            });
  }

  /**
   * Runs one request and replies. Wait for it before the next, so that requests keep their order.
   */
  public Future<?> handle(R ref, String op, ObjectNode request) {
    abandoned = Promise.promise();
    return Futures.attempt(() -> run(ref, ApiTable.named(op), request))
        .onFailure(failure -> peer.error(ref, Problem.of(failure)))
        .otherwiseEmpty();
  }

  /** Whether anything more may be sent without being asked for. */
  public boolean isStreaming() {
    return watchingAnything || !subscriptions.isEmpty();
  }

  public void close() {
    closed = true;
    abandoned.tryComplete();
    permit.release();
    sessionWatchers.unwatchAll(watcher);
    catalogWatchers.unwatch(sendAgents);
    List.copyOf(subscriptions.keySet()).forEach(this::drop);
  }

  static Predicate<SessionId> sessionNamedIn(ObjectNode request) {
    String named = request.path("session").asText();
    return id -> id.value().equals(named);
  }

  private Future<Void> run(R ref, Operation<?, ?> operation, ObjectNode request) {
    if (operation.equals(SessionOperations.SUBSCRIBE)) {
      return subscribe(ref, request);
    }
    if (operation.equals(FaceOperations.UNSUBSCRIBE)) {
      return unsubscribe(ref, RequestBinder.sessionIn(operation, request));
    }
    if (operation.equals(SessionOperations.WATCH)) {
      return watch(ref, request);
    }
    return runner
        .run(operation, request, caller, abandoned.future())
        .map(
            result -> {
              if (operation.equals(AgentOperations.WATCH_AGENTS) && !closed) {
                watchingAnything = true;
                catalogWatchers.watch(caller.name(), sendAgents);
              }
              peer.ok(ref, result);
              return null;
            });
  }

  private Future<Void> subscribe(R ref, ObjectNode request) {
    Predicate<SessionId> named = sessionNamedIn(request);
    if (subscriptions.size() >= maxSubscriptions
        && subscriptions.keySet().stream().noneMatch(named)) {
      throw ErrorCode.TOO_MANY_SUBSCRIPTIONS.exception(
          "One connection holds at most %d subscriptions. Open another, or raise limits.subscriptions."
              .formatted(maxSubscriptions));
    }
    subscribing = named;
    return runner
        .run(SessionOperations.SUBSCRIBE, request, caller, abandoned.future())
        .andThen(located -> subscribing = id -> false)
        .map(
            start -> {
              SessionId id = start.session().id();
              if (!closed) {
                drop(id);
                peer.ok(ref, sessionWatchers.viewOf(start.session()));
                sessionWatchers.watch(id, watcher);
                subscriptions.put(
                    id,
                    fanout.subscribe(
                        start.session(), start.after(), start.deltas(), outlet, new Feeder(id)));
              }
              return null;
            });
  }

  private Future<Void> unsubscribe(R ref, SessionId id) {
    drop(id);
    peer.ok(ref, null);
    return Future.succeededFuture();
  }

  /** Changes that happen while the list is read follow it, so none is missed or overwritten. */
  private Future<Void> watch(R ref, ObjectNode request) {
    Future<SessionPage> list =
        runner.run(SessionOperations.WATCH, request, caller, abandoned.future());
    if (list.failed()) {
      return list.mapEmpty();
    }
    listing = true;
    watchingSessions = true;
    watchingAnything = true;
    sessionWatchers.watchAll(watcher);
    return list.<Void>map(
            page -> {
              peer.ok(ref, page);
              return null;
            })
        .andThen(
            done -> {
              listing = false;
              sendViews();
            });
  }

  /** Only the latest list matters, so nothing queues for a slow client. */
  private void sendAgents() {
    if (outlet.isFull()) {
      outlet.whenDrained(sendAgents);
    } else if (!closed) {
      peer.agents(catalogWatchers.current(caller.name()));
    }
  }

  private void drop(SessionId id) {
    Subscription subscription = subscriptions.remove(id);
    if (subscription != null) {
      subscription.close();
    }
    sessionWatchers.unwatch(id, watcher);
  }

  private void changed(SessionView view) {
    if (!caller.mayRead(view)) {
      return;
    }
    unsentViews.put(view.id(), view);
    if (unsentViews.size() > MAX_UNSENT_VIEWS) {
      close();
      peer.abort(
          Problem.of(
              ErrorCode.OVERLOADED.exception("This client reads too slowly. Connect again.")));
    }
    sendViews();
  }

  private void sendViews() {
    while (!unsentViews.isEmpty() && !listing && !closed) {
      if (outlet.isFull()) {
        outlet.whenDrained(sendViews);
        return;
      }
      peer.session(requireNonNull(unsentViews.remove(unsentViews.keySet().iterator().next())));
    }
  }

  private final class Feeder implements Subscriber {
    private final SessionId id;

    Feeder(SessionId id) {
      this.id = id;
    }

    @Override
    public void onEvents(EventRun run) {
      peer.events(run);
    }

    @Override
    public void onLive() {
      peer.live(id);
    }

    @Override
    public void onEnd() {
      drop(id);
      peer.unsubscribed();
    }

    @Override
    public void onFailure(Throwable cause) {
      peer.abort(Problem.of(cause));
    }
  }
}
