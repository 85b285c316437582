package dev.drover.gateway.loop;

import dev.drover.platform.pace.Repetition;
import io.vertx.core.Context;
import java.time.Duration;

/** Work that is repeated on the event loop. */
public final class LoopRepetition implements Repetition {
  private final Context context;
  private final Duration interval;
  private final Runnable round;

  /** Owned by the event loop. */
  private long timer = -1;

  public LoopRepetition(Context context, Duration interval, Runnable round) {
    this.context = context;
    this.interval = interval;
    this.round = round;
  }

  @Override
  public void start() {
    context.runOnContext(
        ignored -> timer = context.owner().setPeriodic(interval.toMillis(), id -> round.run()));
  }

  @Override
  public void stop() {
    context.runOnContext(ignored -> context.owner().cancelTimer(timer));
  }

  @Override
  public void runOnce() {
    context.runOnContext(ignored -> round.run());
  }
}
