package dev.drover.gateway.stream;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.streams.WriteStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A connection's back-pressure, shared by everything that writes to it. */
public interface Outlet {
  boolean isFull();

  /** Runs the task once, when there is room again. */
  void whenDrained(Runnable task);

  /** Takes over the stream's drain handler. Call it on the gateway's event loop. */
  static Outlet of(WriteStream<?> stream) {
    Set<Runnable> waiting = new LinkedHashSet<>();
    Context context = requireNonNull(Vertx.currentContext());
    // A WebSocket calls this handler on its socket's loop.
    stream.drainHandler(
        drained ->
            context.runOnContext(
                ignored -> {
                  List<Runnable> due = List.copyOf(waiting);
                  waiting.clear();
                  due.forEach(Runnable::run);
                }));
    return new Outlet() {
      @Override
      public boolean isFull() {
        try {
          return stream.writeQueueFull();
        } catch (IllegalStateException closed) {
          return true;
        }
      }

      @Override
      public void whenDrained(Runnable task) {
        waiting.add(task);
      }
    };
  }
}
