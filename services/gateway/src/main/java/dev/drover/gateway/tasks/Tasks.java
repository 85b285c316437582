package dev.drover.gateway.tasks;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.NotFound;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.sessions.SessionCommands;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.Change;
import dev.drover.model.SessionId;
import dev.drover.model.api.TaskView;
import dev.drover.model.session.Session;
import io.vertx.core.Context;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Dispatches tasks, and waits for them. A task is a session that stops after its turn. */
public final class Tasks implements SessionLog.Listener {
  public static final String CANCELLED = "The task was cancelled.";
  public static final String OVER_BUDGET = "Its batch has used up its budget.";

  private final SessionLookup sessions;
  private final TaskCreation creation;
  private final SessionCommands commands;

  private final TaskResults results;

  private final Waiters<SessionId> waiters;

  public Tasks(
      Context context,
      SessionLookup sessions,
      TaskCreation creation,
      SessionCommands commands,
      TaskResults results) {
    this.waiters = new Waiters<>(context, "tasks");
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
    if (change.after().isDone()) {
      waiters.ended(change.after().id());
    }
  }

  private Future<TaskView> await(SessionId id, @Nullable Wait wait, Call call) {
    return waiters
        .await(id, wait, call, () -> find(id).map(Session::isDone))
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
