package dev.drover.gateway.loop;

import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs one kind of slow, blocking work, and shares its threads among users. No user gets all
 * threads or all places in the queue, and a free thread goes to the user who was served longest
 * ago. Work is interrupted at its deadline, or when its caller hangs up.
 */
public final class FairExecutor implements AutoCloseable {
  /**
   * How much of the work may run.
   *
   * @param what its plural name, for errors and threads
   * @param deadline counted from the request, so it includes the wait for a thread
   */
  public record Shares(String what, int threads, int threadsPerUser, Duration deadline) {}

  static final int MAX_WAITING_PER_USER = 64;
  private static final int MAX_WAITING = 16 * MAX_WAITING_PER_USER;

  /** One user's jobs. */
  private static final class Lane {
    final Deque<Job<?>> waiting = new ArrayDeque<>();
    int running;
  }

  private record Job<T>(FutureTask<T> task, Promise<T> result) {
    /** Call it once the task has ended. A job that was stopped has its answer already. */
    void answer() {
      try {
        if (!task.isCancelled()) {
          result.tryComplete(task.get());
        }
      } catch (ExecutionException e) {
        result.tryFail(e.getCause());
      } catch (InterruptedException e) {
        result.tryFail(e);
      }
    }
  }

  private final Context context;
  private final Shares shares;
  private final ExecutorService threads;

  /** The users who have jobs, in the order of their turns. */
  private final Map<String, Lane> lanes = new LinkedHashMap<>();

  public FairExecutor(Context context, Shares shares) {
    this.context = context;
    this.shares = shares;
    this.threads =
        Executors.newCachedThreadPool(Daemons.named("drover-" + shares.what().replace(' ', '-')));
  }

  /** The work must end soon after its thread is interrupted. Until then it keeps its share. */
  public <T> Future<T> run(Requester requester, Callable<T> work) {
    String user = requester.user();
    if (requester.abandoned().isComplete()) {
      return Future.failedFuture(abandoned());
    }
    if (!hasRoomFor(user)) {
      return Future.failedFuture(overloaded());
    }
    Job<T> job = new Job<>(new FutureTask<>(work), Promise.promise());
    Lane lane = lanes.computeIfAbsent(user, first -> new Lane());
    lane.waiting.add(job);
    long timer =
        context
            .owner()
            .setTimer(
                shares.deadline().toMillis(),
                id -> stop(lane, job, lane.waiting.contains(job) ? overloaded() : tooSlow()));
    requester.abandoned().onComplete(gone -> stop(lane, job, abandoned()));
    startWaiting();
    return job.result().future().andThen(done -> context.owner().cancelTimer(timer));
  }

  /**
   * The same, for work whose result must be cleaned up. {@code unclaimed} gets, on any thread, a
   * result that was ready only after the work had been stopped.
   */
  public <T> Future<T> run(Requester requester, Callable<T> work, Consumer<T> unclaimed) {
    CompletableFuture<T> made = new CompletableFuture<>();
    return run(
            requester,
            () -> {
              T result = work.call();
              made.complete(result);
              return result;
            })
        .onFailure(stopped -> made.thenAccept(unclaimed));
  }

  /** Interrupts what runs, and blocks briefly for it to end. Safe on any thread. */
  @Override
  public void close() {
    threads.shutdownNow();
    try {
      threads.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean hasRoomFor(String user) {
    Lane own = lanes.get(user);
    return (own == null || own.waiting.size() < MAX_WAITING_PER_USER)
        && lanes.values().stream().mapToInt(lane -> lane.waiting.size()).sum() < MAX_WAITING;
  }

  private void stop(Lane lane, Job<?> job, DroverException why) {
    lane.waiting.remove(job);
    job.task().cancel(true);
    startWaiting();
    job.result().tryFail(why);
  }

  /** Each call follows one new job or one free thread, so at most one job can start. */
  private void startWaiting() {
    lanes.values().removeIf(lane -> lane.running == 0 && lane.waiting.isEmpty());
    if (!threads.isShutdown()
        && lanes.values().stream().mapToInt(lane -> lane.running).sum() < shares.threads()) {
      lanes.entrySet().stream()
          .filter(each -> !each.getValue().waiting.isEmpty())
          .filter(each -> each.getValue().running < shares.threadsPerUser())
          .findFirst()
          .ifPresent(next -> start(next.getKey(), next.getValue()));
    }
  }

  private void start(String user, Lane lane) {
    Job<?> job = lane.waiting.remove();
    lane.running++;
    sendToBack(user, lane);
    threads.execute(
        () -> {
          job.task().run();
          context.runOnContext(
              ended -> {
                lane.running--;
                sendToBack(user, lane);
                startWaiting();
                job.answer();
              });
        });
  }

  private void sendToBack(String user, Lane lane) {
    lanes.remove(user);
    lanes.put(user, lane);
  }

  private DroverException overloaded() {
    return ErrorCode.OVERLOADED.exception("Too many " + shares.what() + " are waiting. Try again.");
  }

  private DroverException tooSlow() {
    return ErrorCode.TOO_SLOW.exception(
        "This was stopped after %s, which is the most that %s may take. Ask for less."
            .formatted(Durations.format(shares.deadline()), shares.what()));
  }

  private static DroverException abandoned() {
    return ErrorCode.CANCELLED.exception("The caller hung up before the answer was ready.");
  }
}
