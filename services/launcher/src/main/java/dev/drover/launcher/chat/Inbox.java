package dev.drover.launcher.chat;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What other threads have for the chat's own. A flood of events always leaves room for a key. */
final class Inbox {
  private static final int TASKS = 64;
  private static final int KEYS = 64;

  private final BlockingQueue<Runnable> queue = new ArrayBlockingQueue<>(TASKS + KEYS);
  private final Semaphore tasks = new Semaphore(TASKS);
  private final Semaphore keys = new Semaphore(KEYS);

  /** Waits for room. */
  void post(Runnable task) {
    tasks.acquireUninterruptibly();
    add(tasks, task);
  }

  /** Never waits. A key that is held down while the chat is busy is taken only so often. */
  void postKey(Runnable task) {
    if (keys.tryAcquire()) {
      add(keys, task);
    }
  }

  @Nullable Runnable poll(Duration patience) throws InterruptedException {
    return queue.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  private void add(Semaphore room, Runnable task) {
    queue.add(
        () -> {
          room.release();
          task.run();
        });
  }
}
