package dev.drover.gateway.stream;

import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.EventPage;
import dev.drover.model.SessionId;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The feeds of the sessions that have subscribers, or events that are not yet in the store. */
public final class Fanout implements SessionLog.Listener {
  /** Reads stored events after a cursor, a page at a time. */
  public interface History {
    Future<EventPage> after(SessionId session, long cursor);
  }

  private final History history;
  private final Faults faults;
  private final Map<SessionId, Feed> feeds = new HashMap<>();

  public Fanout(History history, Faults faults) {
    this.history = history;
    this.faults = faults;
  }

  /** Delivers every event after the cursor. {@code session} may be a little out of date. */
  public Subscription subscribe(
      Session session, long after, boolean deltas, Outlet outlet, Subscriber subscriber) {
    SessionId id = session.id();
    Subscription subscription =
        new Subscription(
            session,
            after,
            deltas,
            feed(id),
            cursor -> history.after(id, cursor),
            outlet,
            subscriber,
            faults,
            () -> dropIfUnused(id));
    subscription.start();
    return subscription;
  }

  public int subscriptions() {
    return feeds.values().stream().mapToInt(feed -> feed.subscriptions.size()).sum();
  }

  /** How many of them are reading the store, or waiting for their client to. */
  public long behind() {
    return feeds.values().stream()
        .flatMap(feed -> feed.subscriptions.stream())
        .filter(Subscription::isBehind)
        .count();
  }

  @Override
  public void onChange(Change change) {
    Feed feed = feed(change.after().id());
    List<EventRun> runs = EventRun.cut(change.events());
    feed.tail.addAll(runs);
    List.copyOf(feed.subscriptions).forEach(subscription -> subscription.offer(runs));
  }

  @Override
  public void onStored(Change change) {
    feed(change.after().id()).trim(change.after().span().lastSeq());
    dropIfUnused(change.after().id());
  }

  private Feed feed(SessionId id) {
    return feeds.computeIfAbsent(id, key -> new Feed());
  }

  private void dropIfUnused(SessionId id) {
    feeds.computeIfPresent(
        id, (key, feed) -> feed.tail.isEmpty() && feed.subscriptions.isEmpty() ? null : feed);
  }
}
