package dev.drover.gateway;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.members.Membership;
import dev.drover.platform.pace.Pace;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Whether a gateway is following the log. */
final class LogHealth {
  private static final Duration KAFKA_SILENCE = Membership.INTERVAL.multipliedBy(5);

  private @Nullable DroverException halted;
  private LongSupplier millis = () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  private long heardAt;

  /** From now on, it expects heartbeats only as often as the pace sends them. */
  void follow(Pace pace) {
    millis = pace.clock(millis);
  }

  void onHeartbeat() {
    heardAt = millis.getAsLong();
  }

  /** For good. */
  void halt(DroverException why) {
    halted = why;
  }

  boolean isInTouch() {
    return millis.getAsLong() - heardAt <= KAFKA_SILENCE.toMillis();
  }

  /** Why it is not, if it is not. */
  Optional<DroverException> problem() {
    return halted != null || isInTouch()
        ? Optional.ofNullable(halted)
        : Optional.of(
            ErrorCode.NOT_READY.exception(
                "The gateway has lost touch with Kafka. Check the brokers."));
  }
}
