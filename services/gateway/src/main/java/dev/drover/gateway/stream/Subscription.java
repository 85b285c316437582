package dev.drover.gateway.stream;

import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.store.EventPage;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;

/**
 * A cursor in one session's log. It reads the store until it meets the tail, and from then on takes
 * events as they come. When its connection is full it lets them pass, and later reads them from the
 * tail, or from the store if they have left the tail: a slow client costs a number, not a queue. An
 * exception from its subscriber or its connection ends this subscription alone.
 */
public final class Subscription {

  private enum Mode {
    BEHIND,
    FOLLOWING,
    CLOSED
  }

  private final Session atStart;
  private final boolean deltas;
  private final Feed feed;
  private final Function<Long, Future<EventPage>> history;
  private final Outlet outlet;
  private final Subscriber subscriber;
  private final Faults faults;
  private final Runnable onClose;

  private Mode mode = Mode.BEHIND;
  private long cursor;
  private boolean live;

  /** From then on, an event after the cursor is either in the tail or has been trimmed from it. */
  private boolean hasMetTail;

  Subscription(
      Session atStart,
      long after,
      boolean deltas,
      Feed feed,
      Function<Long, Future<EventPage>> history,
      Outlet outlet,
      Subscriber subscriber,
      Faults faults,
      Runnable onClose) {
    this.atStart = atStart;
    this.cursor = after;
    this.deltas = deltas;
    this.feed = feed;
    this.history = history;
    this.outlet = outlet;
    this.subscriber = subscriber;
    this.faults = faults;
    this.onClose = onClose;
  }

  public void close() {
    mode = Mode.CLOSED;
    feed.subscriptions.remove(this);
    onClose.run();
  }

  boolean isBehind() {
    return mode == Mode.BEHIND;
  }

  void start() {
    feed.subscriptions.add(this);
    isolate(this::catchUp);
  }

  void offer(List<EventRun> runs) {
    isolate(() -> follow(runs));
  }

  private void follow(List<EventRun> runs) {
    for (EventRun run : runs) {
      if (mode != Mode.FOLLOWING) {
        return;
      }
      if (run.lastSeq() > cursor && outlet.isFull()) {
        mode = Mode.BEHIND;
        awaitRoom();
        return;
      }
      deliver(run);
    }
  }

  private void awaitRoom() {
    outlet.whenDrained(() -> isolate(this::catchUp));
  }

  private void catchUp() {
    if (mode == Mode.CLOSED) {
      return;
    }
    if (outlet.isFull()) {
      awaitRoom();
    } else if (hasMetTail && feed.trimmed <= cursor) {
      followTail();
    } else {
      history.apply(cursor).onComplete(page -> isolate(() -> readStore(page)), this::fail);
    }
  }

  private void readStore(EventPage page) {
    // Another subscription on the same connection may have filled it in the meantime.
    if (outlet.isFull()) {
      awaitRoom();
      return;
    }
    EventRun.cut(page.events()).forEach(this::deliver);
    noteProgress(atStart.hasStopped() && cursor >= atStart.span().lastSeq());
    // Events that left the tail during the query may be in neither the page nor the tail.
    if (page.more() || feed.trimmed > cursor) {
      catchUp();
    } else if (mode == Mode.BEHIND) {
      followTail();
    }
  }

  private void followTail() {
    hasMetTail = true;
    mode = Mode.FOLLOWING;
    follow(List.copyOf(feed.tail));
  }

  private void deliver(EventRun run) {
    if (!live) {
      // The subscriber hears that it is live between the old events and the new.
      deliverUpTo(atStart.span().lastSeq(), run);
    }
    deliverUpTo(Long.MAX_VALUE, run);
    if (feed.subscriptions.size() == 1) {
      // Nobody else needs them, and in the tail they would double what the collector has to move.
      run.forgetEncodings();
    }
  }

  private void deliverUpTo(long seq, EventRun run) {
    if (mode == Mode.CLOSED || run.lastSeq() <= cursor) {
      return;
    }
    EventRun due = run.between(cursor, seq);
    if (!due.events().isEmpty()) {
      cursor = due.lastSeq();
      EventRun wanted = deltas ? due : due.withoutDeltas();
      if (!wanted.events().isEmpty()) {
        subscriber.onEvents(wanted);
      }
      noteProgress(due.endsSession());
    }
  }

  private void noteProgress(boolean atEnd) {
    if (mode != Mode.CLOSED && !live && (atEnd || cursor >= atStart.span().lastSeq())) {
      live = true;
      subscriber.onLive();
    }
    if (mode != Mode.CLOSED && atEnd) {
      close();
      subscriber.onEnd();
    }
  }

  private void isolate(Runnable work) {
    if (!faults.isolate(Subscription.class, atStart.id(), work)) {
      fail(
          ErrorCode.INTERNAL.exception(
              "The gateway could not send an event, and its log says why. Subscribe again from your cursor."));
    }
  }

  private void fail(Throwable cause) {
    if (mode != Mode.CLOSED) {
      close();
      faults.isolate(Subscription.class, atStart.id(), () -> subscriber.onFailure(cause));
    }
  }
}
