package dev.drover.gateway.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.gateway.log.TestLoop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FairExecutorTest {
  private final TestLoop loop = new TestLoop();
  private final List<String> started = new CopyOnWriteArrayList<>();
  private final List<String> interrupted = new CopyOnWriteArrayList<>();
  private final Semaphore mayEnd = new Semaphore(0);
  private FairExecutor executor = executor(2, Duration.ofHours(1));

  @AfterEach
  void close() {
    executor.close();
    loop.close();
  }

  @Test
  void aUserWhoFloodsTakesNeitherEveryThreadNorEveryPlace() {
    for (int i = 0; i <= FairExecutor.MAX_WAITING_PER_USER; i++) {
      assertThat(submit(Requester.patient("ann")).isComplete()).isFalse();
    }

    assertThat(submit(Requester.patient("ann")).cause())
        .hasMessage("Too many exports are waiting. Try again.");
    assertThat(loop.await(() -> executor.run(Requester.patient("bob"), () -> "done")))
        .isEqualTo("done");
  }

  @Test
  void usersTakeTurns() {
    executor = executor(1, Duration.ofHours(1));
    List.of("ann", "ann", "ann", "bob", "bob", "cat")
        .forEach(user -> submit(Requester.patient(user)));
    mayEnd.release(6);

    loop.until(() -> started.size() == 6);
    assertThat(started).containsExactly("ann", "bob", "cat", "ann", "bob", "ann");
  }

  @Test
  void hangingUpInterruptsWhatRunsAndDropsWhatWaits() {
    Promise<Void> running = Promise.promise();
    Promise<Void> waiting = Promise.promise();
    submit(new Requester("ann", running.future()));
    submit(new Requester("ann", waiting.future()));
    loop.until(() -> started.size() == 1);

    loop.run(waiting::complete);
    loop.run(running::complete);

    assertThat(loop.await(() -> executor.run(Requester.patient("ann"), () -> "next")))
        .isEqualTo("next");
    assertThat(started).containsExactly("ann");
    assertThat(interrupted).containsExactly("ann");
  }

  @Test
  void aResultThatComesAfterTheHangUpIsCleanedUp() {
    Promise<Void> hangUp = Promise.promise();
    List<String> unclaimed = new CopyOnWriteArrayList<>();
    loop.get(
        () ->
            executor.run(
                new Requester("ann", hangUp.future()),
                () -> {
                  started.add("ann");
                  mayEnd.acquireUninterruptibly();
                  return "late";
                },
                unclaimed::add));
    loop.until(() -> started.size() == 1);

    loop.run(hangUp::complete);
    mayEnd.release();

    loop.until(() -> unclaimed.equals(List.of("late")));
  }

  @Test
  void workIsInterruptedAtItsDeadline() {
    executor = executor(1, Duration.ofMillis(500));
    Future<String> slow = submit(Requester.patient("ann"));

    assertThatThrownBy(() -> loop.await(() -> slow)).hasMessageContaining("stopped after 500ms");
    loop.until(() -> interrupted.equals(started));
  }

  private FairExecutor executor(int threads, Duration deadline) {
    return new FairExecutor(
        loop.context(), new FairExecutor.Shares("exports", threads, 1, deadline));
  }

  private Future<String> submit(Requester requester) {
    return loop.get(
        () ->
            executor.run(
                requester,
                () -> {
                  started.add(requester.user());
                  try {
                    mayEnd.acquire();
                  } catch (InterruptedException e) {
                    interrupted.add(requester.user());
                  }
                  return "done";
                }));
  }
}
