package dev.drover.worker.channel;

import org.jspecify.annotations.Nullable;

/**
 * Pauses an endpoint while its stream is full, or while its output waits for a busy loop.
 * Thread-safe.
 */
final class Throttle {
  private static final int MAX_QUEUED_BYTES = 128 * 1024;

  private @Nullable Endpoint endpoint;
  private long queued;
  private boolean full;
  private boolean paused;

  synchronized void govern(Endpoint started) {
    endpoint = started;
    apply();
  }

  /** Negative for bytes that have been sent. */
  synchronized void queued(int bytes) {
    queued += bytes;
    apply();
  }

  synchronized void setFull(boolean isFull) {
    full = isFull;
    apply();
  }

  private void apply() {
    boolean pause = full || queued >= MAX_QUEUED_BYTES;
    if (endpoint != null && pause != paused) {
      paused = pause;
      if (pause) {
        endpoint.pause();
      } else {
        endpoint.resume();
      }
    }
  }
}
