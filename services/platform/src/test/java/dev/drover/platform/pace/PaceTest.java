package dev.drover.platform.pace;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test makes the pace's checks itself, and moves the time. */
class PaceTest {
  private final Pace pace = new Pace(true);
  private final AtomicLong millis = new AtomicLong(1_000_000);
  private final List<String> calls = new ArrayList<>();

  @BeforeEach
  void repeatSomething() {
    pace.repeat(new Recorded());
    assertThat(calls).containsExactly("start");
    calls.clear();
  }

  @Test
  void aProcessThatIsWokenBetweenChecksNeverRests() {
    for (int i = 0; i < 10; i++) {
      assertThat(pace.wake()).isFalse();
      pass(Pace.CHECK);
    }

    assertThat(pace.isResting()).isFalse();
    assertThat(calls).isEmpty();
  }

  @Test
  void atRestATimerIsStoppedAndFiresOnceInEachRound() {
    rest();
    assertThat(calls).containsExactly("stop", "once");
    calls.clear();

    pass(Pace.ROUND.multipliedBy(3));

    assertThat(calls).containsExactly("once", "once", "once");
  }

  @Test
  void wakingFiresATimerAtOnceAndStartsItAgain() {
    rest();
    calls.clear();

    assertThat(pace.wake()).isTrue();
    assertThat(pace.wake()).isFalse();

    assertThat(calls).containsExactly("once", "start");
  }

  @Test
  void aTimerThatIsAddedAtRestStartsOnWaking() {
    rest();
    calls.clear();

    pace.repeat(new Recorded());
    assertThat(calls).isEmpty();
    pace.wake();

    assertThat(calls).containsExactly("once", "once", "start", "start");
  }

  @Test
  void aClockCountsARoundOfRestAsOneHeartbeatAndAFreezeAtRestAsNothing() {
    LongSupplier clock = pace.clock(millis::get);
    rest();
    long atRest = clock.getAsLong();
    assertThat(atRest).isEqualTo(millis.get());

    pass(Pace.ROUND);
    millis.addAndGet(Duration.ofHours(8).toMillis());
    pace.wake();
    assertThat(clock.getAsLong() - atRest).isEqualTo(2000);

    millis.addAndGet(7);
    assertThat(clock.getAsLong() - atRest).isEqualTo(2007);
  }

  @Test
  void onlyAHeartbeatFromAnotherProcessEndsARest() {
    pace.shareWith(10);
    rest();

    pace.onHeartbeatOf(10);
    assertThat(pace.isResting()).isTrue();
    pace.onHeartbeatOf(11);
    assertThat(pace.isResting()).isFalse();
  }

  @Test
  void aTimerWhoseExecutorIsShutDownHoldsUpNoOther() {
    ScheduledExecutorService closed = Executors.newSingleThreadScheduledExecutor();
    pace.repeat(closed, Duration.ofHours(1), () -> {});
    pace.repeat(new Recorded());
    closed.shutdownNow();
    rest();
    calls.clear();

    pace.wake();

    assertThat(calls).containsExactly("once", "once", "start", "start");
  }

  private void rest() {
    pass(Pace.CHECK.multipliedBy(2));
    assertThat(pace.isResting()).isTrue();
  }

  private void pass(Duration time) {
    for (long i = 0; i < time.dividedBy(Pace.CHECK); i++) {
      millis.addAndGet(Pace.CHECK.toMillis());
      pace.check();
    }
  }

  private final class Recorded implements Repetition {
    @Override
    public void start() {
      calls.add("start");
    }

    @Override
    public void stop() {
      calls.add("stop");
    }

    @Override
    public void runOnce() {
      calls.add("once");
    }
  }
}
