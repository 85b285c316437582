package dev.drover.gateway.log;

import dev.drover.gateway.loop.Requester;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Every session, as of the last record that this gateway has read. Features use the log only
 * through this interface, so their tests need no broker. Use it on the gateway's event loop.
 */
public interface SessionLog {
  /**
   * Hears of changes, in log order, on the event loop. What a listener throws is recorded as a
   * fault, and keeps no change from any listener.
   */
  interface Listener {
    /** The change is in the log. The store may not have it yet. */
    void onChange(Change change);

    /** The store has the change. */
    default void onStored(Change change) {}

    /**
     * This listener threw on a change of the session. One that guards access or promises every
     * event must now close what it holds open for that session.
     */
    default void onFault(SessionId session) {}
  }

  Future<Optional<Session>> find(SessionId id);

  /** Completes with the fold's verdict, once this gateway has read the record back. */
  Future<AppendOutcome> append(Event event);

  /** Listeners hear of each change in the order of these calls. */
  void listen(Listener listener);

  /** Reads on to where the log ends now, so that what any gateway has acknowledged is known. */
  Future<Void> catchUp();

  /** A live view of the sessions that a controller may have to act on, oldest first. */
  Map<SessionId, Session> active();

  /** Queries the store once it has everything that has been read so far. */
  <T> Future<T> query(Function<StoreReader, T> query);

  /** Queries the store as it is. */
  <T> Future<T> queryStored(Function<StoreReader, T> query);

  /**
   * Like {@link #query}, for a query that may take long. It waits for its turn among users, and is
   * stopped at a deadline or when it is abandoned.
   */
  <T> Future<T> report(Requester requester, Function<StoreReader, T> query);

  /**
   * Waits a moment for the search index, which is built in the background. Completes with whether
   * it has everything that has been read so far.
   */
  Future<Boolean> indexed();

  /** Completes, with the reason, if the log holds a record that this release cannot go past. */
  Future<DroverException> halted();

  int partitions();

  /** The last offset read from the session's partition. */
  long readUpTo(SessionId session);

  /** The last offset read from each partition. */
  List<Long> readUpTo();
}
