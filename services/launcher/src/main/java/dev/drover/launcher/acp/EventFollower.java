package dev.drover.launcher.acp;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.History;
import dev.drover.client.Received;
import dev.drover.launcher.program.FailurePrinter;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.internal.ErrorCode;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings a session's events to its loop, each once and with its whole data. The next is read only
 * when the last has been told, so an editor that reads slowly costs no memory.
 */
final class EventFollower {
  /** Called on the loop. */
  interface Listener {
    void onEvent(Received event);

    void onReconnecting();

    /** No more events come, unless it is started again. */
    void onEnd(DroverException why);
  }

  private final DroverClient client;
  private final SessionId session;
  private final Executor loop;
  private long cursor;
  private @Nullable EventFeed feed;

  EventFollower(DroverClient client, SessionId session, long cursor, Executor loop) {
    this.client = client;
    this.session = session;
    this.cursor = cursor;
    this.loop = loop;
  }

  /** Every event that is kept, up to the cursor. */
  void replay(Consumer<Entry> reader) {
    Map<String, String> from = Map.of();
    History page;
    do {
      page = client.events(session, from);
      for (Received event : page.events()) {
        if (event.seq() > cursor) {
          return;
        }
        reader.accept(new Entry(event.seq(), whole(event).event()));
        from = Map.of("after", String.valueOf(event.seq()));
      }
    } while (page.more());
  }

  /** Goes on from the cursor, unless it is already following. */
  void start(Listener listener) {
    if (feed == null) {
      EventFeed fresh = client.follow(session, cursor);
      feed = fresh.onDisconnect(() -> await(fresh, listener::onReconnecting));
      Daemons.named("drover-acp-feed").newThread(() -> read(fresh, listener)).start();
    }
  }

  void stop() {
    if (feed != null) {
      feed.close();
      feed = null;
    }
  }

  private void read(EventFeed from, Listener listener) {
    DroverException why = drain(from, listener);
    await(
        from,
        () -> {
          stop();
          listener.onEnd(why);
        });
  }

  private DroverException drain(EventFeed from, Listener listener) {
    try {
      for (var next = from.next(); next.isPresent(); next = from.next()) {
        Received event = whole(next.get());
        await(
            from,
            () -> {
              cursor = event.seq();
              listener.onEvent(event);
            });
      }
      return ErrorCode.SESSION_STOPPED.exception("The session has stopped.");
    } catch (RuntimeException e) {
      if ((e instanceof CompletionException ? e.getCause() : e) instanceof DroverException known) {
        return known;
      }
      FailurePrinter.report(e);
      return ErrorCode.FAULT.exception(RpcError.FAULT.message(), e);
    }
  }

  /** Runs the task on the loop, unless that feed has been stopped by then. */
  private void await(EventFeed from, Runnable task) {
    CompletableFuture.runAsync(
            () -> {
              if (from.equals(feed)) {
                task.run();
              }
            },
            loop)
        .join();
  }

  /** A blob that cannot be had leaves the preview. */
  private Received whole(Received received) {
    try {
      Event event = received.event();
      return new Received(
          received.seq(), event.withData(client.wholeData(event), null), received.json());
    } catch (DroverException e) {
      return received;
    }
  }
}
