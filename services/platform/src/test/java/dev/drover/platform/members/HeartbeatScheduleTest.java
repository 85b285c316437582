package dev.drover.platform.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.platform.members.Heartbeat.Status;
import dev.drover.platform.pace.Pace;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HeartbeatScheduleTest {
  @Test
  void aReportThatFailsDoesNotEndTheHeartbeats() throws InterruptedException {
    CountDownLatch tries = new CountDownLatch(2);
    try (HeartbeatSchedule schedule =
        new HeartbeatSchedule(
            Pace.steady(),
            status -> {
              tries.countDown();
              if (status == Status.LIVE && tries.getCount() == 1) {
                throw new IllegalStateException("The first report fails");
              }
              return CompletableFuture.completedFuture(null);
            })) {
      schedule.start(Duration.ofMillis(1));

      assertThat(tries.await(10, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void aBeatThatIsBeingMadeNeverFollowsTheGoodbye() throws InterruptedException {
    CompletableFuture<Void> begun = new CompletableFuture<>();
    CompletableFuture<Void> reportMade = new CompletableFuture<>();
    BlockingQueue<Status> sent = new LinkedBlockingQueue<>();
    HeartbeatSchedule schedule =
        new HeartbeatSchedule(
            Pace.steady(),
            status -> {
              if (status == Status.LIVE) {
                begun.complete(null);
                reportMade.join();
              }
              return CompletableFuture.completedFuture(sent.add(status));
            });
    schedule.beatNow();
    begun.join();

    Thread closing = new Thread(schedule::close);
    closing.start();
    while (closing.isAlive() && closing.getState() != Thread.State.BLOCKED) {
      Thread.sleep(1);
    }
    reportMade.complete(null);

    assertThat(List.of(sent.take(), sent.take())).containsExactly(Status.LIVE, Status.GONE);
  }
}
