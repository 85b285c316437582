package dev.drover.worker.session;

import dev.drover.agent.loop.Loop;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps that lead up to a session's prompts and channels one after another, and lets each
 * be cancelled. Used on the session's loop, where every step's future must complete.
 */
final class OrderedSteps {
  /** For each step that has not ended, what completes if it is cancelled. */
  private final Map<PromptId, CompletableFuture<Void>> unfinished = new HashMap<>();

  private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

  /**
   * Runs the step once the earlier ones have ended.
   *
   * @param step gets the future that completes if it is cancelled
   * @param onFailure gets null for a step that was cancelled
   */
  void add(
      PromptId id,
      Function<CompletableFuture<Void>, CompletableFuture<?>> step,
      Consumer<@Nullable DroverException> onFailure) {
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    unfinished.put(id, cancelled);
    last =
        last.thenCompose(ignored -> step.apply(cancelled))
            .handle(
                (done, failure) -> {
                  unfinished.remove(id, cancelled);
                  if (failure != null) {
                    onFailure.accept(
                        cancelled.isDone() || failure.getCause() instanceof CancellationException
                            ? null
                            : Failures.explain(failure));
                  }
                  return null;
                });
  }

  /** Adds a step that nothing cancels. */
  void addUncancellable(Supplier<CompletableFuture<?>> step) {
    last = last.thenCompose(ignored -> step.get());
  }

  /** Completes when every step so far has ended. */
  CompletableFuture<?> ended() {
    return last;
  }

  void cancel(PromptId id) {
    Optional.ofNullable(unfinished.get(id)).ifPresent(cancelled -> cancelled.complete(null));
  }

  void cancelAll() {
    List.copyOf(unfinished.values()).forEach(cancelled -> cancelled.complete(null));
  }

  static void throwIfCancelled(CompletableFuture<Void> cancelled) {
    if (cancelled.isDone()) {
      throw new CancellationException();
    }
  }

  /** The same future, completing on the loop. */
  static <T> CompletableFuture<T> onLoop(Loop loop, CompletableFuture<T> elsewhere) {
    return elsewhere.whenCompleteAsync((result, failure) -> {}, loop);
  }
}
