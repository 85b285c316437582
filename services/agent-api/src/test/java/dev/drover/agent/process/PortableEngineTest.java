package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.loop.Loop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PortableEngineTest extends ProcessEngineContract {
  @Override
  ProcessEngine newEngine(String owner) {
    return ProcessEngine.portable(owner);
  }

  @Test
  void aWriteThatWasReadSucceedsThoughTheExitIsNoticedFirst() {
    Loop loop = engine.newLoop();
    CompletableFuture<Boolean> written = new CompletableFuture<>();
    try (PortableSpawner spawner = new PortableSpawner()) {
      Spawned process = spawner.spawn(List.of("sh", "-c", "read line"), directory, Map.of(), loop);
      Stdin stdin = new Stdin(process.stdin());
      // In one task, so that the write's report cannot come between.
      loop.execute(
          () -> {
            stdin.write("yes\n".getBytes(UTF_8), written);
            process.exit().join();
            stdin.abandon();
          });
      assertThat(written.join()).isTrue();
    }
  }
}
