package dev.drover.platform.pace;

/**
 * Work that a timer repeats, as the {@link Pace} controls it. The methods are called on any thread,
 * one at a time, and must not block.
 */
public interface Repetition {
  /** Repeats the work at its own interval, beginning one interval from now. */
  void start();

  void stop();

  /** Has the work done once, on its own thread. */
  void runOnce();
}
