package dev.drover.launcher.shell;

import dev.drover.model.Text;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Says why a channel waits, once a reason has lasted. A quick start leaves stderr to the command.
 */
public final class WaitNotices implements Consumer<String>, AutoCloseable {
  private static final int NOTICEABLE_SECONDS = 1;

  /** Counts the reasons, and the end of the wait. */
  private int changes;

  @Override
  public synchronized void accept(String reason) {
    int change = ++changes;
    CompletableFuture.delayedExecutor(NOTICEABLE_SECONDS, TimeUnit.SECONDS, Runnable::run)
        .execute(() -> printIfCurrent(change, reason));
  }

  @Override
  public synchronized void close() {
    changes++;
  }

  private synchronized void printIfCurrent(int change, String reason) {
    if (change == changes) {
      System.err.println(Text.printable(reason));
    }
  }
}
