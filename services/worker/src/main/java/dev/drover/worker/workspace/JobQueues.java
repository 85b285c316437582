package dev.drover.worker.workspace;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.SessionId;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Runs the jobs that change a session's copy, one at a time for each session. Thread-safe. */
final class JobQueues {
  private final Executor threads;

  /** The last job of each session that has any. */
  private final Map<SessionId, CompletableFuture<?>> last = new ConcurrentHashMap<>();

  private final Map<SessionId, CommandRunner> running = new ConcurrentHashMap<>();

  JobQueues(Executor threads) {
    this.threads = threads;
  }

  <T> CompletableFuture<T> submit(SessionId session, CommandRunner commands, Supplier<T> work) {
    CompletableFuture<T> done = new CompletableFuture<>();
    CompletableFuture<?> earlier =
        requireNonNullElse(last.put(session, done), CompletableFuture.completedFuture(null));
    earlier.whenComplete(
        (result, failure) -> done.completeAsync(() -> run(session, commands, work), threads));
    done.whenComplete((result, failure) -> last.remove(session, done));
    return done;
  }

  /** A sentence on what the job with these commands is doing, or which job it is waiting for. */
  String progressOf(SessionId session, CommandRunner commands) {
    CommandRunner current = running.getOrDefault(session, commands);
    return current == commands
        ? "The worker is " + commands.doing() + "."
        : "Waiting its turn, as the worker is " + current.doing() + ".";
  }

  private <T> T run(SessionId session, CommandRunner commands, Supplier<T> work) {
    running.put(session, commands);
    try {
      return work.get();
    } finally {
      running.remove(session);
    }
  }
}
