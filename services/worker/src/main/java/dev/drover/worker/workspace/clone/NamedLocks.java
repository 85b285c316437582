package dev.drover.worker.workspace.clone;

import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** One lock for each name. A job that waits for one can be cancelled. Thread-safe. */
final class NamedLocks {
  private static final long CANCEL_CHECK_MILLIS = 100;

  private final Set<String> held = new HashSet<>();

  /** The wait is bounded by the holders' work, each step of which has a time limit. */
  <T> T holding(String name, CommandRunner commands, Supplier<T> work) {
    acquire(name, commands);
    try {
      return work.get();
    } finally {
      release(name);
    }
  }

  void ifFree(String name, Runnable work) {
    if (tryAcquire(name)) {
      try {
        work.run();
      } finally {
        release(name);
      }
    }
  }

  private synchronized void acquire(String name, CommandRunner commands) {
    while (!tryAcquire(name)) {
      commands.checkNotCancelled();
      try {
        wait(CANCEL_CHECK_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw ErrorCode.INTERRUPTED.exception("The worker is stopping.");
      }
    }
  }

  private synchronized boolean tryAcquire(String name) {
    return held.add(name);
  }

  private synchronized void release(String name) {
    held.remove(name);
    notifyAll();
  }
}
