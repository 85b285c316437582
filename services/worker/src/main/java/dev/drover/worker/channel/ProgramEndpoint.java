package dev.drover.worker.channel;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Exit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A program on plain pipes. */
record ProgramEndpoint(Child child) implements Endpoint {
  @Override
  public CompletableFuture<?> write(byte[] bytes) {
    return child.write(bytes);
  }

  @Override
  public void closeInput() {
    child.closeInput();
  }

  @Override
  public void pause() {
    child.pause();
  }

  @Override
  public void resume() {
    child.resume();
  }

  @Override
  public void close() {
    child.terminate();
  }

  @Override
  public CompletableFuture<Optional<Exit>> ended() {
    return child.gone().thenCompose(gone -> child.exit()).thenApply(Optional::of);
  }
}
