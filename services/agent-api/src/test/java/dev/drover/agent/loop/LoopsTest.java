package dev.drover.agent.loop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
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

  private static void spin(Loop loop) {
    loop.execute(
        () -> {
          Thread.currentThread().interrupt();
          spin(loop);
        });
  }
}
