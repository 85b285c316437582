package dev.drover.worker;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.worker.provision.SessionProvisioner;
import dev.drover.worker.readiness.Logins;
import dev.drover.worker.readiness.Probes;
import dev.drover.worker.session.Failures;
import dev.drover.worker.session.HostedSessions;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.Workspaces;
import dev.drover.worker.workspace.git.CommandRunner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves what gateways and discovery ask outside any epoch: questions about a workspace, probes,
 * sign-ins and clean-ups. Thread-safe.
 */
final class RequestHandler {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);
  private static final int MAX_RUNNING = 128;

  private final Workspaces workspaces;
  private final SessionProvisioner provisioner;
  private final HostedSessions sessions;
  private final RunningRequests running;
  private final Probes probes;
  private final Logins logins;
  private final DiskReport disk;
  private final Consumer<WorkerRequest.Reply> replies;
  private final Semaphore room = new Semaphore(MAX_RUNNING);

  RequestHandler(
      Workspaces workspaces,
      SessionProvisioner provisioner,
      HostedSessions sessions,
      RunningRequests running,
      Probes probes,
      Logins logins,
      DiskReport disk,
      Consumer<WorkerRequest.Reply> replies) {
    this.workspaces = workspaces;
    this.provisioner = provisioner;
    this.sessions = sessions;
    this.running = running;
    this.probes = probes;
    this.logins = logins;
    this.disk = disk;
    this.replies = replies;
  }

  void run(WorkerRequest request) {
    if (request.task() instanceof WorkerRequest.WorkspaceRequest question) {
      running.accept(request.id(), question, request.watch());
    } else if (request.task() instanceof WorkerRequest.Cancel cancel) {
      running.cancel(cancel.request());
    } else {
      runBriefly(request);
    }
  }

  /**
   * A busy worker refuses a request that awaits a reply. It drops any other, which comes again if
   * it matters.
   */
  private void runBriefly(WorkerRequest request) {
    if (!room.tryAcquire()) {
      reply(
          request,
          null,
          ErrorCode.OVERLOADED.exception("The worker has too many requests. Try again."));
      return;
    }
    // Inside a future, so that a start which throws is answered like any other failure.
    CompletableFuture.completedFuture(request.task())
        .thenCompose(this::start)
        .whenComplete(
            (result, failure) -> {
              room.release();
              reply(request, result, failure);
            });
  }

  private CompletableFuture<?> start(WorkerRequest.Task task) {

    if (task instanceof WorkerRequest.CheckWorkspace check) {
      return CompletableFuture.runAsync(
              () ->
                  workspaces.check(
                      check.workspace(), () -> provisioner.commandEnvironmentOf(check)),
              workspaces.threads())
          .thenApply(passed -> true);
    }
    if (task instanceof WorkerRequest.FindStart find) {
      return CompletableFuture.supplyAsync(
          () ->
              workspaces.startCommitOf(
                  find.check().workspace(), () -> provisioner.commandEnvironmentOf(find.check())),
          workspaces.threads());
    }
    if (task instanceof WorkerRequest.Probe probe) {
      return probes.run(probe);
    }
    if (task instanceof WorkerRequest.SignIn step) {
      return CompletableFuture.supplyAsync(() -> logins.answer(step), workspaces.threads());
    }
    if (task instanceof WorkerRequest.CheckPath look) {
      return CompletableFuture.runAsync(() -> disk.look(look.path()), workspaces.threads());
    }
    if (task instanceof WorkerRequest.Unlink unlink) {
      return unlink(unlink.session());
    }
    return task instanceof WorkerRequest.Discard discard
        ? discard(discard.session(), discard.ifSavedAs())
        : CompletableFuture.completedFuture(null);
  }

  /** It waits for the agent to end, and for its last checkpoint. */
  private CompletableFuture<?> unlink(SessionId session) {
    CommandRunner commands =
        workspaces.newCommandRunner(() -> provisioner.commandEnvironmentOf(session));
    return sessions
        .whenAbsent(session)
        .thenCompose(
            absent -> workspaces.submit(session, commands, WorkspaceRequests::unlinkWorktree));
  }

  /** A deleted session's copy waits for its agent to end. Any other is left alone while in use. */
  private CompletableFuture<?> discard(SessionId session, @Nullable CheckpointId ifSavedAs) {
    CompletableFuture<Void> due =
        ifSavedAs == null ? sessions.whenAbsent(session) : CompletableFuture.completedFuture(null);
    CommandRunner commands =
        workspaces.newCommandRunner(() -> provisioner.commandEnvironmentOf(session));
    return due.thenCompose(
        ready ->
            workspaces.submit(
                session, commands, requests -> discardIfUnused(requests, session, ifSavedAs)));
  }

  private boolean discardIfUnused(
      WorkspaceRequests requests, SessionId session, @Nullable CheckpointId ifSavedAs) {
    // An epoch that opens from now on waits for this job, and then restores.
    if (sessions.isHosting(session)) {
      return false;
    }
    if (ifSavedAs == null) {
      requests.erase();
      sessions.forgetLater(session);
    } else {
      requests.discardIfSavedAs(ifSavedAs);
    }
    return true;
  }

  private void reply(WorkerRequest request, @Nullable Object result, @Nullable Throwable failure) {
    DroverException why = failure == null ? null : Failures.explain(failure);
    if (request.task() instanceof WorkerRequest.Request) {
      replies.accept(
          why == null
              ? WorkerRequest.Reply.of(request.id(), result)
              : WorkerRequest.Reply.failed(request.id(), why));
    } else if (why != null) {
      LOG.warn("A request from a gateway failed. {}", why.getMessage());
    }
  }
}
