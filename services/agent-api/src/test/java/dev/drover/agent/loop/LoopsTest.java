package dev.drover.agent.loop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class LoopsTest {
  private static final int MORE_THAN_THREADS = 4 + 2 * Runtime.getRuntime().availableProcessors();

  @AutoClose private final Loops loops = new Loops();

  @Test
  void loopsThatKeepWakingEachOtherLoseNoTaskAndKeepTheirOrder() throws Exception {
    List<Integer> numbers = IntStream.range(0, 5000).boxed().toList();
    List<CompletableFuture<List<Integer>>> results = new ArrayList<>();
    for (int pair = 0; pair < MORE_THAN_THREADS; pair++) {
      Loop first = loops.newLoop();
      Loop second = loops.newLoop();
      List<Integer> seen = new ArrayList<>();
      numbers.forEach(number -> first.execute(() -> second.execute(() -> seen.add(number))));
      results.add(CompletableFuture.runAsync(() -> {}, first).thenApplyAsync(done -> seen, second));
    }

    for (CompletableFuture<List<Integer>> result : results) {
      assertThat(result.get(60, SECONDS)).isEqualTo(numbers);
    }
  }

  @Test
  void loopsThatAreNeverDoneHoldUpNoOtherAndDoNotInterruptIt() throws Exception {
    for (int i = 0; i < MORE_THAN_THREADS; i++) {
      spin(loops.newLoop());
    }

    assertThat(CompletableFuture.supplyAsync(Thread::interrupted, loops.newLoop()).get(60, SECONDS))
        .isFalse();
  }

  @Test
  void shortTasksFromManyCallersStartNoMoreThreadsThanTheBound() throws Exception {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Runnable caller =
        () -> {
          Loop loop = loops.newLoop();
          for (int i = 0; i < 2000; i++) {
            CompletableFuture.runAsync(() -> threads.add(Thread.currentThread()), loop).join();
          }
        };

    CompletableFuture.allOf(
            Stream.generate(
                    () -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                .limit(MORE_THAN_THREADS)
                .toArray(CompletableFuture<?>[]::new))
        .get(60, SECONDS);

    assertThat(threads).hasSizeBetween(1, Math.max(4, Runtime.getRuntime().availableProcessors()));
  }

  private static void spin(Loop loop) {
    loop.execute(
        () -> {
          Thread.currentThread().interrupt();
          spin(loop);
        });
  }
}
