package dev.drover.worker.session;

import static dev.drover.worker.session.OrderedSteps.onLoop;
import static dev.drover.worker.session.OrderedSteps.throwIfCancelled;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Feature;
import dev.drover.agent.host.AgentHost;
import dev.drover.agent.host.Placement;
import dev.drover.agent.loop.Loop;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.PromptId;
import dev.drover.model.event.Payload.AgentChanged;
import dev.drover.model.event.Payload.ConversationUpdated;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.event.Payload.PromptDropped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.worker.limits.SessionGuard;
import dev.drover.worker.provision.ProvisionedAgent;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets a session's prompts to its agent: in order, and only once the workspace and the prompt's
 * blobs are here. Used on the session's loop.
 */
final class PromptRunner {
  private static final Duration LINE_PATIENCE = Duration.ofSeconds(2);

  /** Enough to tell accounts apart, and too little to confirm a guess of a key. */
  private static final int CREDENTIAL_CHARS = 10;

  private final Order.Open open;
  private final ProcessEngine engine;
  private final InstantSource clock;
  private final SessionWorkspace workspace;
  private final AgentSessionStore store;
  private final PromptPreparer preparer;
  private final WorkspacePreparer workspacePreparer;
  private final NetworkMembership network;
  private final OrderedSteps steps;
  private final Loop loop;
  private final Supplier<ConversationFiles> conversation;
  private final AgentHost.Listener listener;

  private @Nullable AgentHost host;
  private @Nullable ProvisionedAgent hostedAgent;
  private List<String> news = List.of();

  private AgentChanged changed;
  private boolean needsDigest;
  private boolean paused;

  PromptRunner(
      Order.Open open,
      ProcessEngine engine,
      InstantSource clock,
      SessionWorkspace workspace,
      WorkspacePreparer workspacePreparer,
      OrderedSteps steps,
      AgentSessionStore store,
      Loop loop,
      Supplier<ConversationFiles> conversation,
      AgentHost.Listener listener) {

    this.open = open;
    this.changed = requireNonNullElse(open.changed(), AgentChanged.NOTHING);
    this.engine = engine;
    this.clock = clock;
    this.workspace = workspace;
    this.workspacePreparer = workspacePreparer;
    this.network = new NetworkMembership(workspace, loop);
    this.steps = steps;
    this.store = store;
    this.preparer = new PromptPreparer(open.settings(), workspace, store);
    this.loop = loop;
    this.conversation = conversation;
    this.listener = listener;
  }

  /** A line agent starts at once. An agent with turns waits for its first prompt. */
  void open() {
    if (!open.settings().turns()) {
      steps.add(
          PromptId.random(),
          cancelled -> provisionedHost(null, cancelled),
          failure -> {
            if (failure != null) {
              listener.onEvent(null, Notice.error(String.valueOf(failure.getMessage())));
              listener.onFinished(String.valueOf(failure.getMessage()));
            }
          });
    }
  }

  void run(Order.Run order) {
    List<String> told = news;
    news = List.of();
    steps.add(
        order.prompt().id(),
        cancelled -> deliver(order, told, cancelled),
        failure -> giveUpOn(order.prompt(), failure));
  }

  /** The next prompt also tells the agent these sentences. */
  void tell(List<String> sentences) {
    news = sentences;
  }

  /** The next agent that this epoch starts has that model and mode too. */
  void keep(AgentChanged latest) {
    changed = changed.then(latest);
  }

  /** An id that is the same for all turns that one of a provider's limits holds for. */
  @Nullable String credential() {
    return hostedAgent == null
        ? null
        : Ids.digest(hostedAgent.account(), String.valueOf(settings().model()))
            .substring(0, CREDENTIAL_CHARS);
  }

  /** Of the agent that has had the latest turn. */
  AgentDescriptor descriptor() {
    return requireNonNull(hostedAgent).module().descriptor();
  }

  private Settings settings() {
    return open.settings().changedBy(changed);
  }

  /** A prompt that cannot be read stays queued, and its own turn then says why. */
  void steer(PromptId turn, Prompt prompt) {
    steps.add(
        prompt.id(),
        cancelled ->
            host == null
                ? CompletableFuture.completedFuture(null)
                : prepare(new Order.Run(prompt))
                    .thenAccept(
                        whole -> {
                          if (host != null) {
                            host.steer(turn, whole);
                          }
                        }),
        failure -> {});
  }

  void answer(InteractionResolved answer) {
    if (host != null) {
      host.answer(answer);
    }
  }

  void interrupt(PromptId turn) {
    steps.cancel(turn);
    if (host != null) {
      host.interrupt(turn);
    }
  }

  /** Lets go of an agent whose processes are being killed. The next prompt starts a new one. */
  void abort() {
    steps.cancelAll();
    steps.addUncancellable(
        () -> {
          AgentHost killed = host;
          host = null;
          return killed == null ? CompletableFuture.completedFuture(null) : killed.stop();
        });
  }

  void setPaused(boolean pause) {
    paused = pause;
    if (host != null) {
      host.setPaused(pause);
    }
  }

  /**
   * Completes on the loop, after the agent's last event. A line agent first gets the input that it
   * was sent.
   */
  CompletableFuture<?> stop() {
    if (open.settings().turns()) {
      steps.cancelAll();
    } else {
      loop.after(LINE_PATIENCE, steps::cancelAll);
    }
    return steps
        .ended()
        .thenCompose(
            ignored -> host == null ? CompletableFuture.completedFuture(null) : host.stop())
        .thenCompose(stopped -> withGuard(SessionGuard::close))
        .whenComplete((stopped, failure) -> workspace.network().close());
  }

  /**
   * Makes a call that blocks, and completes on the loop. With no limits, it is complete at once.
   */
  CompletableFuture<Void> withGuard(Consumer<SessionGuard> call) {
    return workspace.hasLimits()
        ? onLoop(
            loop,
            CompletableFuture.runAsync(() -> call.accept(workspace.guard()), workspace.threads()))
        : CompletableFuture.completedFuture(null);
  }

  private CompletableFuture<?> deliver(
      Order.Run order, List<String> told, CompletableFuture<Void> cancelled) {
    Prompt prompt = order.prompt();
    boolean turns = open.settings().turns();
    if (!turns && host == null) {
      return CompletableFuture.failedFuture(new CancellationException());
    }
    return provisionedHost(turns ? prompt.id() : null, cancelled)
        .thenCompose(
            agent -> workspacePreparer.beginTurn(prompt.id(), cancelled).thenApply(begun -> agent))
        .thenCompose(
            agent ->
                workspacePreparer.noteProtectedFiles(order, cancelled).thenApply(noted -> agent))
        .thenCompose(
            agent ->
                turns
                    ? withGuard(SessionGuard::begin)
                        .thenCompose(begun -> network.prepare())
                        .thenApply(prepared -> agent)
                    : CompletableFuture.completedFuture(agent))
        .thenCompose(
            agent ->
                prepare(needsDigest ? order.withWholeBriefing() : order)
                    .thenAccept(
                        whole -> {
                          throwIfCancelled(cancelled);
                          needsDigest = false;
                          agent.prompt(PromptPreparer.withNews(whole, told, descriptor()));
                        }));
  }

  /** Ends a prompt that never reached the agent. With no failure, it was cancelled. */
  private void giveUpOn(Prompt prompt, @Nullable DroverException failure) {
    if (open.settings().turns()) {
      listener.onEvent(
          prompt.id(),
          failure == null
              ? TurnCompleted.interrupted()
              : TurnCompleted.failed(failure.code(), String.valueOf(failure.getMessage())));
      return;
    }
    if (failure != null) {
      listener.onEvent(null, Notice.error(String.valueOf(failure.getMessage())));
    }
    listener.onEvent(null, new PromptDropped(List.of(prompt.id())));
  }

  /**
   * The agent is provisioned before each turn, so that a turn which failed can be tried again, and
   * a changed setting counts.
   */
  private CompletableFuture<AgentHost> provisionedHost(
      @Nullable PromptId turn, CompletableFuture<Void> cancelled) {
    if (host != null && turn == null) {
      return CompletableFuture.completedFuture(host);
    }
    return workspacePreparer
        .provision(host == null, cancelled)
        .thenCompose(
            provisioned -> {
              network.follow(provisioned);
              AgentHost running = host;
              if (running == null) {
                return start(provisioned, turn, cancelled);
              }
              // Ending a process that cannot resume would cost the conversation.
              if ((provisioned.identity().equals(requireNonNull(hostedAgent).identity())
                      && !(running.hasProcess() && network.isLost()))
                  || (running.hasProcess()
                      && !provisioned.module().descriptor().has(Feature.RESUME))) {
                return CompletableFuture.completedFuture(running);
              }
              host = null;
              return running.stop().thenCompose(stopped -> start(provisioned, turn, cancelled));
            });
  }

  private CompletableFuture<AgentHost> start(
      ProvisionedAgent provisioned, @Nullable PromptId turn, CompletableFuture<Void> cancelled) {
    return workspacePreparer
        .forAgent(turn, cancelled)
        .thenCompose(
            ready ->
                open.settings().turns()
                    ? CompletableFuture.completedFuture(ready)
                    : network.prepare().thenApply(prepared -> ready))
        .thenApply(
            ready -> {
              throwIfCancelled(cancelled);
              needsDigest = ready.forgotten();
              tellWhatIsMissing(turn, provisioned, ready);
              return openHost(provisioned, ready.directory());
            });
  }

  private void tellWhatIsMissing(
      @Nullable PromptId turn, ProvisionedAgent provisioned, WorkspaceRequests.Ready ready) {
    provisioned.warnings().forEach(warning -> listener.onEvent(turn, Notice.warning(warning)));
    if (ready.forgotten()) {
      listener.onEvent(turn, new ConversationUpdated(null));
      listener.onEvent(
          turn,
          Notice.warning(
              "This agent's own memory could not come along. The prompt carries a digest of the earlier turns instead."));
    }
  }

  private AgentHost openHost(ProvisionedAgent provisioned, Path directory) {
    Placement placement =
        new Placement(
            provisioned.module(),
            settings(),
            directory,
            provisioned.environment(),
            conversation.get().id(),
            store,
            provisioned.maxMessageBytes(),
            launch ->
                provisioned.sandbox().apply(network.join(workspace.guard().restrain(launch))));
    AgentHost opened = new AgentHost(placement, engine, loop, clock, listener);
    host = opened;
    hostedAgent = provisioned;
    workspacePreparer.markReady(
        new WorkspacePreparer.Workplace(directory, provisioned.module().descriptor()));
    opened.setPaused(paused);
    opened.open();
    return opened;
  }

  private CompletableFuture<Prompt> prepare(Order.Run order) {
    CompletableFuture<Prompt> ready = preparer.prepare(order, descriptor());
    return ready.isDone() ? ready : onLoop(loop, ready);
  }
}
