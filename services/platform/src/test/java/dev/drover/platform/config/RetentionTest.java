package dev.drover.platform.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class RetentionTest {
  @Test
  void aRoundThatFailsIsFollowedByTheNext() throws InterruptedException {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    CountDownLatch rounds = new CountDownLatch(2);
    try {
      new Retention(null, null, null, Duration.ofMillis(1))
          .schedule(
              () -> {
                rounds.countDown();
                if (rounds.getCount() == 1) {
                  throw new IllegalStateException("The first round fails");
                }
              },
              timer);

      assertThat(rounds.await(10, TimeUnit.SECONDS)).isTrue();
    } finally {
      timer.shutdownNow();
    }
  }
}
