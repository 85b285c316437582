package dev.drover.client;

import dev.drover.model.SessionId;
import dev.drover.model.api.NewTask;
import dev.drover.model.api.TaskView;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Dispatches tasks, and collects their results. A task's events are those of the session with its
 * id.
 */
public final class TasksClient {
  /** Less than the transport waits for an answer. */
  private static final String LONG_POLL = "20s";

  private static final String SHORT_POLL = "2s";

  private final Transport transport;

  TasksClient(Transport transport) {
    this.transport = transport;
  }

  /** Returns as soon as it is stored. */
  public TaskView dispatch(NewTask task) {
    return transport.post("/v1/tasks", task, TaskView.class);
  }

  public TaskView get(SessionId id) {
    return transport.get(path(id), TaskView.class);
  }

  /** Waits until it is done, across restarts of the gateway. */
  public TaskView await(SessionId id) {
    TaskView task;
    do {
      task = transport.get(path(id), TaskView.class, "wait", LONG_POLL);
    } while (!task.done());
    return task;
  }

  /** The listener hears, within two seconds, each new status, reason, attempt or time to resume. */
  public TaskView await(SessionId id, Consumer<TaskView> listener) {
    TaskView heard = null;
    while (true) {
      TaskView task = transport.get(path(id), TaskView.class, "wait", SHORT_POLL);
      if (task.done()) {
        return task;
      }
      if (heard == null
          || !task.status().equals(heard.status())
          || !Objects.equals(task.reason(), heard.reason())
          || task.attempts() != heard.attempts()
          || !Objects.equals(task.resumeAt(), heard.resumeAt())) {
        listener.accept(task);
        heard = task;
      }
    }
  }

  /** Returns as soon as that is stored. */
  public TaskView cancel(SessionId id) {
    return transport.post(path(id) + "/cancel", Map.of(), TaskView.class);
  }

  private static String path(SessionId id) {
    return "/v1/tasks/" + id;
  }
}
