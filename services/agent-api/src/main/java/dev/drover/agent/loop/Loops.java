package dev.drover.agent.loop;

import dev.drover.model.Daemons;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Shares a few threads among any number of loops. A loop gives up its thread after a millisecond of
 * tasks, so an agent that floods its own loop, or sends one huge message, holds up no other.
 *
 * @deprecated Internal to Drover. It stays only for compatibility.
 */
@Deprecated
public final class Loops implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Loops.class.getName());
  private static final long SLICE_NANOS = 1_000_000;

  private final ThreadPoolExecutor pool;

  /** Apart from the pool, where each pending timer would wake a second thread for every task. */
  private final ScheduledThreadPoolExecutor timers;

  public Loops() {
    int threads = Math.max(4, Runtime.getRuntime().availableProcessors());
    // A loop is in the queue at most once.
    pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Daemons.named("drover-agents"),
            new ThreadPoolExecutor.DiscardPolicy());
    timers =
        new ScheduledThreadPoolExecutor(
            1, Daemons.named("drover-agent-timers"), new ThreadPoolExecutor.DiscardPolicy());
    timers.setRemoveOnCancelPolicy(true);
  }

  public Loop newLoop() {
    return new Strand();
  }

  /** Drops whatever has not run. */
  @Override
  public void close() {
    timers.shutdownNow();
    pool.shutdownNow();
  }

  private final class Strand implements Loop {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    @Override
    public void execute(Runnable task) {
      tasks.add(task);
      if (unfinished.getAndIncrement() == 0) {
        pool.execute(this::runSlice);
      }
    }

    @Override
    public Timer after(Duration delay, Runnable task) {
      AtomicBoolean cancelled = new AtomicBoolean();
      Runnable unlessCancelled =
          () -> {
            if (!cancelled.get()) {
              task.run();
            }
          };
      ScheduledFuture<?> due =
          timers.schedule(
              () -> execute(unlessCancelled),
              TimeUnit.MILLISECONDS.convert(delay),
              TimeUnit.MILLISECONDS);
      return () -> {
        cancelled.set(true);
        due.cancel(false);
      };
    }

    private void runSlice() {
      long end = System.nanoTime() + SLICE_NANOS;
      do {
        runNext();
        if (unfinished.decrementAndGet() == 0) {
          return;
        }
      } while (System.nanoTime() < end);
      pool.execute(this::runSlice);
    }

    private void runNext() {
      try {
        tasks.remove().run();
      } catch (RuntimeException | Error e) {
        LOG.log(System.Logger.Level.ERROR, "A task on an agent's loop failed", e);
      }
    }
  }
}
