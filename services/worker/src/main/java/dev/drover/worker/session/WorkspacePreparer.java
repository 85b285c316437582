package dev.drover.worker.session;

import static dev.drover.worker.session.OrderedSteps.onLoop;
import static dev.drover.worker.session.OrderedSteps.throwIfCancelled;
import static java.util.Objects.requireNonNullElseGet;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.host.AgentHost;
import dev.drover.agent.loop.Loop;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Verify;
import dev.drover.model.session.Order;
import dev.drover.model.session.Roster;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.worker.check.ProtectedFiles;
import dev.drover.worker.provision.AgentProvider;
import dev.drover.worker.provision.ProvisionedAgent;
import dev.drover.worker.redact.Redactor;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets a session's workspace ready: for its agent, for each turn, or for a person's channel. Used
 * on the session's loop, where each future completes.
 */
final class WorkspacePreparer {
  /** A workspace that is ready, and the agent that it is for. */
  record Workplace(Path directory, AgentDescriptor agent) {}

  private final SessionId session;
  private final Order.Open open;
  private final AgentProvider agents;
  private final SessionWorkspace workspace;
  private final OrderedSteps steps;
  private final Loop loop;
  private final Supplier<ConversationFiles> conversation;
  private final Redactor redactor;
  private final AgentHost.Listener listener;
  private @Nullable Workplace workplace;

  WorkspacePreparer(
      SessionId session,
      Order.Open open,
      AgentProvider agents,
      SessionWorkspace workspace,
      OrderedSteps steps,
      Loop loop,
      Supplier<ConversationFiles> conversation,
      Redactor redactor,
      AgentHost.Listener listener) {
    this.session = session;
    this.open = open;
    this.agents = agents;
    this.workspace = workspace;
    this.steps = steps;
    this.loop = loop;
    this.conversation = conversation;
    this.redactor = redactor;
    this.listener = listener;
  }

  /** Whether {@link #forPerson} would complete at once. */
  boolean isReady() {
    return workplace != null;
  }

  /** An agent has started in the workspace, so a person need not wait for it any more. */
  void markReady(Workplace ready) {
    workplace = ready;
  }

  /**
   * Readies the workspace for a person, and starts no agent. A set-up command that fails does not
   * keep them out, as they may want to find out why.
   */
  CompletableFuture<Workplace> forPerson(CompletableFuture<Void> abandoned) {
    CompletableFuture<Workplace> ready = new CompletableFuture<>();
    if (workplace != null) {
      ready.complete(workplace);
      return ready;
    }
    abandoned.thenRun(() -> ready.cancel(false));
    steps.add(
        PromptId.random(),
        cancelled -> {
          abandoned.thenRun(() -> cancelled.complete(null));
          return prepareForPerson(cancelled).thenAccept(ready::complete);
        },
        failure ->
            ready.completeExceptionally(
                requireNonNullElseGet(failure, CommandRunner::interrupted)));
    return ready;
  }

  /** Makes or restores the workspace, and runs its set-up command. */
  CompletableFuture<WorkspaceRequests.Ready> forAgent(
      @Nullable PromptId turn, CompletableFuture<Void> cancelled) {
    ConversationFiles earlier = conversation.get();
    return submit(cancelled, requests -> prepareWorkspace(requests, earlier, eventsOf(turn)));
  }

  /**
   * Provisions the agent, and has the redactor learn its secrets.
   *
   * @param afterJobs it waits for the workspace's earlier jobs, as one may be removing the
   *     session's old copy
   */
  CompletableFuture<ProvisionedAgent> provision(
      boolean afterJobs, CompletableFuture<Void> cancelled) {
    CompletableFuture<ProvisionedAgent> provided =
        afterJobs
            ? workspace.submit(requests -> provide()).copy()
            : CompletableFuture.supplyAsync(this::provide, workspace.threads());
    cancelled.thenRun(() -> provided.cancel(false));
    return onLoop(loop, provided)
        .thenApply(
            provisioned -> {
              redactor.learn(provisioned.secrets());
              return provisioned;
            });
  }

  CompletableFuture<?> beginTurn(PromptId turn, CompletableFuture<Void> cancelled) {
    // Only a workspace with a path has a person at work beside the agent. For any other, this
    // job only waits for a merge.
    if (!open.settings().turns()
        || (open.settings().workspace().path() == null && !workspace.isMerging())) {
      return CompletableFuture.completedFuture(null);
    }
    return submit(
        cancelled,
        requests -> {
          requests.beginTurn(eventsOf(turn));
          return turn;
        });
  }

  CompletableFuture<?> noteProtectedFiles(Order.Run order, CompletableFuture<Void> cancelled) {
    Verify verify = order.attempt() == null ? null : order.attempt().verify();
    if (verify == null || verify.protect().isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    PromptId turn = order.prompt().id();
    return submit(
        cancelled,
        requests -> {
          new ProtectedFiles(requests.prepared(), verify.protect()).noteStart(eventsOf(turn));
          return turn;
        });
  }

  private CompletableFuture<Workplace> prepareForPerson(CompletableFuture<Void> cancelled) {
    if (workplace != null) {
      return CompletableFuture.completedFuture(workplace);
    }
    ConversationFiles earlier = conversation.get();
    return onLoop(loop, workspace.submit(requests -> provide()))
        .thenCompose(
            provisioned -> {
              throwIfCancelled(cancelled);
              redactor.learn(provisioned.secrets());
              return submit(
                  cancelled,
                  requests ->
                      new Workplace(
                          requests.prepareForPerson(RestorePoint.of(open), earlier, eventsOf(null)),
                          provisioned.module().descriptor()));
            })
        .thenApply(ready -> workplace = ready);
  }

  /** Blocks. */
  private ProvisionedAgent provide() {
    if (!open.resting().isEmpty()) {
      agents.share(
          session,
          Stream.concat(
                  open.resting().stream().map(Roster.Memory::agent),
                  Stream.of(open.settings().agent()))
              .toList());
    }
    return agents.provide(session, SessionOwner.of(open.owner(), open.settings()), open.settings());
  }

  /** Blocks. */
  private WorkspaceRequests.Ready prepareWorkspace(
      WorkspaceRequests requests, ConversationFiles earlier, Consumer<Payload> events) {
    WorkspaceRequests.Ready ready = requests.prepare(RestorePoint.of(open), earlier, events);
    workspace.guard().check();
    if (!open.settings().turns()) {
      workspace.guard().begin();
    }
    return ready;
  }

  private <T> CompletableFuture<T> submit(
      CompletableFuture<Void> cancelled, Function<WorkspaceRequests, T> job) {
    return onLoop(loop, workspace.submit(redactor.secrets(), cancelled, job));
  }

  /** For use on any thread. */
  private Consumer<Payload> eventsOf(@Nullable PromptId turn) {
    return event -> loop.execute(() -> listener.onEvent(turn, event));
  }
}
