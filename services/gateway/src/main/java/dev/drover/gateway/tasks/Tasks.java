package dev.drover.gateway.tasks;


import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.Change;
import dev.drover.model.SessionId;
import dev.drover.model.api.TaskView;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Dispatches tasks, and waits for them. A task is a session that stops after its turn. */
public final class Tasks implements SessionLog.Listener {
  public static final String CANCELLED = "The task was cancelled.";
  public static final String OVER_BUDGET = "Its batch has used up its budget.";

  private static final int MAX_WAITING = 10_000;

  /** For a caller who is no admin, so that nobody takes every place. */
  private static final int MAX_WAITING_EACH = 2_000;

  private final Context context;
  private final SessionLookup sessions;
  private final TaskCreation creation;
  private final SessionCommands commands;

  private final TaskResults results;

  private final Map<SessionId, Set<Promise<Void>>> waiting = new HashMap<>();
  private final Map<String, Integer> waitersByCaller = new HashMap<>();
  private int waiters;

  public Tasks(
      Context context,
      SessionLookup sessions,
      TaskCreation creation,
      SessionCommands commands,
      TaskResults results) {
    this.context = context;
    this.sessions = sessions;
    this.creation = creation;
    this.commands = commands;

    this.results = results;
  }

  Future<TaskView> dispatch(TaskOperations.DispatchRequest in, Call call) {
    return creation
        .create(in.task(), call)
        .compose(session -> await(session.id(), in.waitFor(), call));
  }

  Future<TaskView> get(TaskOperations.TaskRequest in, Call call) {
    return await(in.task(), in.waitFor(), call);
  }

  /** Cancelling one that is done changes nothing. */
  Future<TaskView> cancel(TaskOperations.TaskRequest in, Call call) {
    SessionId id = in.task();
    return find(id)
        .compose(task -> commands.stop(id, CANCELLED, call))
        .compose(receipt -> await(id, in.waitFor(), call));
  }

  @Override
  public void onChange(Change change) {
    if (change.after().hasStopped()) {
      List.copyOf(waiting.getOrDefault(change.after().id(), Set.of()))
          .forEach(Promise::tryComplete);
    }
  }

  private Future<TaskView> await(SessionId id, @Nullable Wait wait, Call call) {
    if (wait == null || wait.equals(Wait.NONE)) {
      return find(id).compose(results::of);
    }
    String caller = call.caller().account();
    if (waiters >= MAX_WAITING
        || (!call.caller().isAdmin()
            && waitersByCaller.getOrDefault(caller, 0) >= MAX_WAITING_EACH)) {
      throw ErrorCode.OVERLOADED.exception("Too many requests wait for tasks. Poll instead.");
    }
    // It listens before it looks, so that an end between the two is not missed.
    Promise<Void> over = Promise.promise();
    waiters++;
    waitersByCaller.merge(caller, 1, Integer::sum);
    waiting.computeIfAbsent(id, key -> new HashSet<>()).add(over);
    long timer = context.owner().setTimer(wait.millis(), fired -> over.tryComplete());
    call.abandoned()
        .onComplete(gone -> over.tryFail(ErrorCode.CANCELLED.exception("The caller has hung up.")));
    find(id)
        .onComplete(
            found -> {
              if (found.failed() || found.result().hasStopped()) {
                over.tryComplete();
              }
            });
    return over.future()
        .andThen(
            ended -> {
              waiters--;
              waitersByCaller.computeIfPresent(
                  caller, (key, count) -> count == 1 ? null : count - 1);
              waiting.computeIfPresent(
                  id, (key, all) -> all.remove(over) && all.isEmpty() ? null : all);
              context.owner().cancelTimer(timer);
            })
        .compose(ended -> find(id))
        .compose(results::of);
  }

  private Future<Session> find(SessionId id) {
    return sessions
        .find(id, session -> true)
        .map(
            found ->
                found
                    .filter(session -> session.settings().task() != null)
                    .orElseThrow(() -> NotFound.task(id.value())));
  }
}
