package dev.drover.worker.workspace;

import dev.drover.model.SessionId;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A request that changes the workspace, and so takes its turn in the session's queue. */
final class QueuedJob implements RequestJob {
  private final Workspaces workspaces;
  private final WorkerRequest.WorkspaceRequest question;
  private final SessionId session;
  private final CommandRunner commands;
  private final Supplier<AgentActivity> activity;
  private final CompletableFuture<Object> result = new CompletableFuture<>();
  private final AtomicBoolean waiting = new AtomicBoolean(true);

  QueuedJob(
      Workspaces workspaces,
      WorkerRequest.WorkspaceRequest question,
      CommandRunner commands,
      Supplier<AgentActivity> activity) {
    this.activity = activity;
    this.workspaces = workspaces;
    this.question = question;
    this.session = question.site().session();
    this.commands = commands;
  }

  RequestJob start() {
    workspaces
        .submit(
            session,
            commands,
            requests ->
                waiting.getAndSet(false) && result.complete(requests.answer(question, activity)))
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
