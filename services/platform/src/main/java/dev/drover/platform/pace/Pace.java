package dev.drover.platform.pace;

import dev.drover.model.Daemons;
import dev.drover.platform.RepeatingTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The pace that the services of one process share. A steady pace leaves each timer to its own
 * interval. A pace that may rest stops them all once nothing has called {@link #wake} for a while,
 * and runs each once in every {@link #ROUND} instead. Services count each other's silence in their
 * own heartbeats, so beating once a round, together, loses nobody. Thread-safe.
 */
public final class Pace implements AutoCloseable {
  /** How often the timers fire at rest. Whoever has work that is due sooner must keep waking. */
  public static final Duration ROUND = Duration.ofSeconds(30);

  /** Rest begins once a whole one of these has passed with no call of {@link #wake}. */
  static final Duration CHECK = Duration.ofSeconds(10);

  /** On a {@link #clock}, a round of rest lasts as long as one heartbeat does otherwise. */
  static final Duration ROUND_ON_CLOCKS = Duration.ofSeconds(2);

  private static final long CHECKS_PER_ROUND = ROUND.dividedBy(CHECK);

  private final boolean mayRest;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("drover-pace"));
  private final List<Repetition> repetitions = new ArrayList<>();
  private final List<PacedClock> clocks = new ArrayList<>();
  private final Set<Long> sharers = new HashSet<>();

  /** Checks since the last call of {@link #wake}. From the second on, the process is at rest. */
  private long quietChecks;

  Pace(boolean mayRest) {
    this.mayRest = mayRest;
  }

  /** For a process that others depend on. */
  public static Pace steady() {
    return new Pace(false);
  }

  /** For a process that holds the broker and every service. Close it. */
  public static Pace restingWhenIdle() {
    Pace pace = new Pace(true);
    RepeatingTasks.schedule(pace.timer, CHECK, CHECK, pace::check);
    return pace;
  }

  public boolean mayRest() {
    return mayRest;
  }

  public synchronized boolean isResting() {
    return quietChecks >= 2;
  }

  /** Repeats the round on that timer. A round that fails is logged, and the next runs as usual. */
  public void repeat(ScheduledExecutorService on, Duration interval, Runnable round) {
    repeat(new ExecutorRepetition(on, interval, round));
  }

  public synchronized void repeat(Repetition repetition) {
    repetitions.add(repetition);
    if (!isResting()) {
      repetition.start();
    }
  }

  /**
   * A clock for measuring the silence between heartbeats, which slows as they do. At rest only the
   * rounds move it, so a process that was frozen meanwhile sees no gap.
   */
  public synchronized LongSupplier clock(LongSupplier millis) {
    PacedClock clock = new PacedClock(millis);
    clocks.add(clock);
    if (isResting()) {
      clock.stop();
    }
    return clock;
  }

  /**
   * Puts rest off, or ends it, in which case every timer fires at once.
   *
   * @return whether this call has ended a rest
   */
  public synchronized boolean wake() {
    boolean rested = isResting();
    quietChecks = 0;
    if (rested) {
      clocks.forEach(PacedClock::resume);
      withEach(Repetition::runOnce);
      withEach(Repetition::start);
    }
    return rested;
  }

  /** Notes that the incarnation of this rank is a service that follows this pace. */
  public synchronized void shareWith(long rank) {
    sharers.add(rank);
  }

  /** A service in another process would take rest for silence, so its heartbeats prevent rest. */
  public synchronized void onHeartbeatOf(long rank) {
    if (!sharers.contains(rank)) {
      wake();
    }
  }

  /** Leaves the timers at their own intervals. */
  @Override
  public void close() {
    timer.shutdownNow();
    wake();
  }

  synchronized void check() {
    boolean rested = isResting();
    quietChecks++;
    if (!isResting()) {
      return;
    }
    if (!rested) {
      withEach(Repetition::stop);
      clocks.forEach(PacedClock::stop);
      // The process may just have been frozen, and then its parts have yet to say what is due.
      withEach(Repetition::runOnce);
    } else if ((quietChecks - 2) % CHECKS_PER_ROUND == 0) {
      clocks.forEach(clock -> clock.advance(ROUND_ON_CLOCKS));
      withEach(Repetition::runOnce);
    }
  }

  /** Forgets those whose owner has shut its executor down. */
  private void withEach(Consumer<Repetition> action) {
    for (Repetition repetition : List.copyOf(repetitions)) {
      try {
        action.accept(repetition);
      } catch (RejectedExecutionException closed) {
        repetitions.remove(repetition);
      }
    }
  }
}
