package dev.drover.gateway.tasks;

import dev.drover.gateway.api.Call;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The requests that wait for something to end, by what they wait for. Used on the event loop. */
public final class Waiters<K> {
  private static final int MAX_WAITING = 10_000;

  /** For a caller who is no admin, so that nobody takes every place. */
  private static final int MAX_WAITING_EACH = 2_000;

  private final Context context;
  private final String what;
  private final Map<K, Set<Promise<Void>>> waiting = new HashMap<>();
  private final Map<String, Integer> countsByCaller = new HashMap<>();
  private int count;

  /** {@code what} is the plural name of what they wait for. */
  public Waiters(Context context, String what) {
    this.context = context;
    this.what = what;
  }

  /**
   * Completes when the subject has ended or the wait is over. {@code hasEnded} is asked once, and a
   * failure of it ends the wait.
   */
  public Future<Void> await(
      K subject, @Nullable Wait wait, Call call, Supplier<Future<Boolean>> hasEnded) {
    if (wait == null || wait.equals(Wait.NONE)) {
      return Future.succeededFuture();
    }
    String caller = call.caller().account();
    if (count >= MAX_WAITING
        || (!call.caller().isAdmin()
            && countsByCaller.getOrDefault(caller, 0) >= MAX_WAITING_EACH)) {
      throw ErrorCode.OVERLOADED.exception(
          "Too many requests wait for " + what + ". Poll instead.");
    }
    // It listens before it looks, so that an end between the two is not missed.
    Promise<Void> over = Promise.promise();
    count++;
    countsByCaller.merge(caller, 1, Integer::sum);
    waiting.computeIfAbsent(subject, key -> new HashSet<>()).add(over);
    long timer = context.owner().setTimer(wait.millis(), fired -> over.tryComplete());
    call.abandoned()
        .onComplete(gone -> over.tryFail(ErrorCode.CANCELLED.exception("The caller has hung up.")));
    hasEnded
        .get()
        .onComplete(
            found -> {
              if (found.failed() || found.result()) {
                over.tryComplete();
              }
            });
    return over.future()
        .andThen(
            ended -> {
              count--;
              countsByCaller.computeIfPresent(caller, (key, own) -> own == 1 ? null : own - 1);
              waiting.computeIfPresent(
                  subject, (key, all) -> all.remove(over) && all.isEmpty() ? null : all);
              context.owner().cancelTimer(timer);
            });
  }

  public boolean waitFor(K subject) {
    return waiting.containsKey(subject);
  }

  public void ended(K subject) {
    List.copyOf(waiting.getOrDefault(subject, Set.of())).forEach(Promise::tryComplete);
  }
}
