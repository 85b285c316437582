package dev.drover.worker.workspace;

import dev.drover.model.SessionId;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** A request that changes the workspace, and so takes its turn in the session's queue. */
final class QueuedJob implements RequestJob {
  private final Workspaces workspaces;
  private final SessionId session;
  private final CommandRunner commands;
  private final Function<WorkspaceRequests, Object> work;
  private final CompletableFuture<Object> result = new CompletableFuture<>();
  private final AtomicBoolean waiting = new AtomicBoolean(true);

  QueuedJob(
      Workspaces workspaces,
      SessionId session,
      CommandRunner commands,
      Function<WorkspaceRequests, Object> work) {
    this.workspaces = workspaces;
    this.session = session;
    this.commands = commands;
    this.work = work;
  }

  RequestJob startAfter(CompletableFuture<?> due) {
    due.thenCompose(
            ready ->
                workspaces.submit(
                    session,
                    commands,
                    requests -> waiting.getAndSet(false) && result.complete(work.apply(requests))))
        .exceptionally(result::completeExceptionally);
    return this;
  }

  @Override
  public CompletableFuture<Object> result() {
    return result;
  }

  @Override
  public String doing() {
    return workspaces.queues.progressOf(session, commands);
  }

  @Override
  public void cancel() {
    commands.cancel();
    if (waiting.getAndSet(false)) {
      result.completeExceptionally(CommandRunner.interrupted());
    }
  }
}
