package dev.drover.agent.loop;

import dev.drover.model.Daemons;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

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
  private static final long RETURN_NANOS = 10_000;

  private static final int THREADS = Math.max(4, Runtime.getRuntime().availableProcessors());

  /** A loop is in this queue at most once. */
  private final Queue<Strand> ready = new ConcurrentLinkedQueue<>();

  private final Semaphore freeThreads = new Semaphore(THREADS);

  /** It wakes the thread that ran last, whose caches are warm. A fixed pool would take turns. */
  private final ThreadPoolExecutor pool;

  /** Apart from the pool, where each pending timer would wake a second thread for every task. */
  private final ScheduledThreadPoolExecutor timers;

  public Loops() {
    pool =
        new ThreadPoolExecutor(
            0,
            THREADS,
            // A sandbox dies with the thread that started it, so none may end.
            Long.MAX_VALUE,
            TimeUnit.NANOSECONDS,
            new SynchronousQueue<>(),
            Daemons.named("drover-agents"),
            Loops::handToReturningThread);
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

  /** A thread gives up its permit a moment before it is back in the pool. */
  private static void handToReturningThread(Runnable work, ThreadPoolExecutor pool) {
    while (!pool.isShutdown() && !pool.getQueue().offer(work)) {
      LockSupport.parkNanos(RETURN_NANOS);
    }
  }

  private void runReady() {
    do {
      for (Strand loop; !pool.isShutdown() && (loop = ready.poll()) != null; ) {
        loop.runSlice();
        // One loop's interrupt is not the next one's.
        Thread.interrupted();
      }
      freeThreads.release();
      // A loop that came just now may have found no thread free.
    } while (!ready.isEmpty() && !pool.isShutdown() && freeThreads.tryAcquire());
  }

  private final class Strand implements Loop {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    @Override
    public void execute(Runnable task) {
      tasks.add(task);
      if (unfinished.getAndIncrement() == 0) {
        ready.add(this);
        if (freeThreads.tryAcquire()) {
          pool.execute(Loops.this::runReady);
        }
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
      ready.add(this);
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
